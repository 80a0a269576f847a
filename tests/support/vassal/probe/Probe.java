import VASSAL.build.GameModule;
import java.io.*;
import java.lang.reflect.*;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.Collectors;
import javax.swing.SwingUtilities;

/**
 * Runs VASSAL's Player and answers requests: a line of tab-separated, URL-encoded words in, a line of
 * JSON out. The first word names a public method of Startup, Table, Widgets, Maps, Luck or Parts.
 */
public class Probe {
  public static void main(String[] args) throws Exception {
    var replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    Startup.prepare(new File(args[0]), args[1], args[2]);
    Widgets.watch();
    // A failed launch blocks on its error dialog, which requests must still be able to read.
    new Thread(() -> Startup.launch(args[0])).start();
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      String[] words = line.split("\t", -1);
      Arrays.setAll(words, i -> URLDecoder.decode(words[i], StandardCharsets.UTF_8));
      var answer = new FutureTask<>(() -> call(words));
      // Queued twice, so that work which the last input deferred runs first.
      SwingUtilities.invokeLater(() -> SwingUtilities.invokeLater(answer));
      try {
        replies.println(json(object("value", answer.get())));
      } catch (ExecutionException failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) cause = cause.getCause();
        boolean ours = cause instanceof NoSuchElementException;
        replies.println(json(object("error", ours ? cause.getMessage() : cause + " at " + cause.getStackTrace()[0])));
      }
    }
    Runtime.getRuntime().halt(0);
  }

  static Object call(String[] words) throws Exception {
    for (Class<?> owner : List.of(Startup.class, Table.class, Widgets.class, Maps.class, Luck.class, Parts.class))
      for (Method method : owner.getDeclaredMethods())
        if (Modifier.isPublic(method.getModifiers()) && method.getName().equals(words[0]))
          return method.invoke(null, (Object[]) Arrays.copyOfRange(words, 1, words.length));
    throw new NoSuchElementException("no request " + words[0]);
  }

  static GameModule module() {
    return GameModule.getGameModule();
  }

  static Field field(Object owner, String name) {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass())
      for (Field field : type.getDeclaredFields())
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field;
        }
    throw new NoSuchElementException(owner.getClass() + " has no field " + name);
  }

  @SuppressWarnings("unchecked")
  static <T> T read(Object owner, String name) throws IllegalAccessException {
    return (T) field(owner, name).get(owner);
  }

  static Map<String, Object> object(Object... keysAndValues) {
    var object = new LinkedHashMap<String, Object>();
    for (int i = 0; i < keysAndValues.length; i += 2) object.put((String) keysAndValues[i], keysAndValues[i + 1]);
    return object;
  }

  static String json(Object value) {
    if (value == null || value instanceof Number || value instanceof Boolean) return String.valueOf(value);
    if (value instanceof java.awt.Point) {
      var point = (java.awt.Point) value;
      return json(List.of(point.x, point.y));
    }
    if (value instanceof Collection)
      return ((Collection<?>) value).stream().map(Probe::json).collect(Collectors.joining(",", "[", "]"));
    if (value instanceof Map)
      return ((Map<?, ?>) value).entrySet().stream()
          .map(entry -> json(entry.getKey()) + ":" + json(entry.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    var text = new StringBuilder("\"");
    for (char c : value.toString().toCharArray())
      if (c < ' ' || c > '~' || c == '"' || c == '\\') text.append(String.format("\\u%04x", (int) c));
      else text.append(c);
    return text.append('"').toString();
  }
}
