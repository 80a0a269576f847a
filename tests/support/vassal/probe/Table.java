import VASSAL.Info;
import VASSAL.build.module.PlayerRoster;
import VASSAL.build.module.properties.GlobalProperty;
import VASSAL.build.module.turn.TurnTracker;
import VASSAL.counters.*;
import VASSAL.counters.Stack;
import java.util.*;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.swing.text.Document;

/** Reads the state of the game. */
public class Table {
  /** The piece with this UnitId, else this id, else this name; or the deck of this name. */
  static GamePiece find(String key) {
    List<Function<GamePiece, Object>> labels = List.of(
        piece -> piece.getProperty("UnitId"), GamePiece::getId, GamePiece::getName,
        piece -> piece.getProperty("BasicName"));
    for (var label : labels) {
      var found = pieces().stream().filter(piece -> key.equals(label.apply(piece))).collect(Collectors.toList());
      if (found.size() > 1) throw new NoSuchElementException(found.size() + " pieces are called " + key);
      if (found.size() == 1) return found.get(0);
    }
    for (GamePiece piece : Probe.module().getGameState().getAllPieces())
      if (piece instanceof Deck && key.equals(((Deck) piece).getDeckName())) return piece;
    throw new NoSuchElementException("no piece is called " + key);
  }

  static List<GamePiece> pieces() {
    return Probe.module().getGameState().getAllPieces().stream()
        .filter(piece -> !(piece instanceof Stack))
        .sorted(Comparator.comparing(GamePiece::getId))
        .collect(Collectors.toList());
  }

  static Object describe(GamePiece piece, String properties) {
    var values = Probe.object();
    properties.lines().forEach(name -> values.put(name, Objects.toString(piece.getProperty(name), null)));
    var map = piece.getMap();
    var at = piece.getPosition();
    Stack stack = piece.getParent();
    return Probe.object(
        "id", piece.getId(), "unit", piece.getProperty("UnitId"), "name", piece.getName(),
        "map", map == null ? null : map.getMapName(), "x", at.x, "y", at.y,
        "location", map == null ? null : map.locationName(at),
        "stack", stack == null ? null : stack.getId(), "is_deck", piece instanceof Deck,
        "selected", KeyBuffer.getBuffer().contains(piece), "properties", values);
  }

  public static Object piece(String key, String properties) {
    return describe(find(key), properties);
  }

  public static Object table(String properties) throws Exception {
    var module = Probe.module();
    var globals = Probe.object();
    for (var property : module.getAllDescendantComponentsOf(GlobalProperty.class))
      globals.put(property.getConfigureName(), property.getPropertyValue());
    var turnText = TurnTracker.class.getDeclaredMethod("getTurnString");
    turnText.setAccessible(true);
    Object turn = null;
    for (var tracker : module.getAllDescendantComponentsOf(TurnTracker.class))
      if (turn == null) turn = Probe.object("text", turnText.invoke(tracker), "state", tracker.getState());
    Document chat = Probe.read(module.getChatter(), "doc");
    return Probe.object(
        "engine", Info.getVersion(), "side", PlayerRoster.getMySide(), "turn", turn, "globals", globals,
        "pieces", pieces().stream().map(piece -> describe(piece, properties)).collect(Collectors.toList()),
        "chat", chat.getText(0, chat.getLength()).replace('\u00a0', ' ').lines()
            .map(String::strip).filter(line -> !line.isEmpty()).collect(Collectors.toList()));
  }

  /** `actions` counts what the engine has recorded, whether or not a logfile is open. */
  public static Object status() throws Exception {
    if (!Startup.launched) return null;
    var game = Probe.module().getGameState();
    var logger = Probe.module().getBasicLogger();
    return Probe.object(
        "playing", game.isGameStarted() && !game.isLoadingInBackground(), "side", PlayerRoster.getMySide(),
        "logging", logger.isLogging(), "actions", Probe.<List<?>>read(logger, "logOutput").size(),
        "steps_left", Probe.<List<?>>read(logger, "logInput").size() - Probe.<Integer>read(logger, "nextInput"));
  }
}
