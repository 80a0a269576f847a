import VASSAL.Info;
import VASSAL.build.module.metadata.*;
import VASSAL.launch.*;
import VASSAL.preferences.Prefs;
import VASSAL.tools.*;
import VASSAL.tools.bug.BugHandler;
import VASSAL.tools.filechooser.FileChooser;
import VASSAL.tools.filechooser.FileFilter;
import VASSAL.tools.image.*;
import VASSAL.tools.image.tilecache.TileSlicerImpl;
import java.awt.Component;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.file.*;
import java.util.Properties;
import java.util.concurrent.Executors;
import org.apache.commons.codec.digest.DigestUtils;
import org.slf4j.LoggerFactory;

/** What the Module Manager and a first-time user would do before play, and the file dialog's stand-in. */
public class Startup {
  static final int TILE = 256;
  static volatile boolean launched;

  static void prepare(File module, String player, String password) throws IOException {
    Info.setConfig(new StandardConfig() {
      // The Player starts Java only to tell the Module Manager of a save: start `true` instead.
      @Override public Path getJavaBinPath() { return Path.of(System.getProperty("probe.true")); }
    });
    // The bug dialog would ask vassalengine.org for the current version.
    ErrorDialog.addBugHandler(new BugHandler() {
      public boolean accept(Throwable bug) { return true; }
      public void handle(Throwable bug) { LoggerFactory.getLogger(Startup.class).error("Engine bug", bug); }
    });
    var about = MetaDataFactory.buildMetaData(module);
    if (!(about instanceof ModuleMetaData)) throw new IOException(module + " is not a VASSAL module");
    String name = ((ModuleMetaData) about).getName();
    writePreferences(name, player, password);
    cutTiles(module, new File(Info.getConfDir(), "tiles/" + DigestUtils.sha1Hex(name + "_" + about.getVersion())));
  }

  static void writePreferences(String moduleName, String player, String password) throws IOException {
    var preferences = new Properties();
    preferences.put("RealName", player);
    preferences.put("SecretName", password);
    preferences.put("soundGlobalMute", "true");
    for (String off : "welcomeWizard PromptNewLogAtStart PromptNewLogEnd promptLogComment".split(" "))
      preferences.put(off, "false");
    Path folder = Files.createDirectories(Info.getPrefsDir().toPath());
    for (String file : new String[] {"V_Global", Prefs.sanitize(moduleName)})
      try (var out = Files.newOutputStream(folder.resolve(file))) {
        preferences.store(out, null);
      }
  }

  static void cutTiles(File module, File cache) throws IOException {
    for (int i = 0; i < 256; i++) new File(cache, String.format("%x/%02x", i / 16, i)).mkdirs();
    var loader = new ImageIOImageLoader(new MemoryImageTypeConverter());
    var workers = Executors.newFixedThreadPool(2);
    try (var archive = new DataArchive(module.getPath())) {
      for (String name : archive.getImageNameSet(true, true)) {
        if (!name.matches("(?i).*\\.(png|jpe?g|gif)")) continue;
        try (var header = archive.getInputStream(name); var in = archive.getInputStream(name)) {
          var size = loader.size(name, header);
          if (Math.max(size.width, size.height) <= TILE) continue;
          var image = loader.load(name, in, BufferedImage.TYPE_INT_RGB, BufferedImage.TYPE_INT_ARGB_PRE, false);
          new TileSlicerImpl().slice(image, name, cache.getPath(), TILE, TILE, workers, done -> {});
        }
      }
    } finally {
      workers.shutdown();
    }
  }

  static void launch(String module) {
    new Player(new String[] {"--load", "--", module}) {};
    launched = true;
  }

  /** Makes the next file dialog answer `path` without opening. */
  public static void chooseFile(String path) throws IllegalAccessException {
    Probe.field(Probe.module(), "fileChooser").set(Probe.module(), new FileChooser(null, null) {
      public File getSelectedFile() { return new File(path); }
      public File getCurrentDirectory() { return getSelectedFile().getParentFile(); }
      public int showOpenDialog(Component parent) { return APPROVE_OPTION; }
      public int showSaveDialog(Component parent) { return APPROVE_OPTION; }
      public String getDialogTitle() { return ""; }
      public FileFilter getFileFilter() { return null; }
      public boolean removeChoosableFileFilter(FileFilter filter) { return true; }
      public void setCurrentDirectory(File folder) {}
      public void rescanCurrentDirectory() {}
      public void setSelectedFile(File file) {}
      public void setDialogTitle(String title) {}
      public void setFileFilter(FileFilter filter) {}
      public void addChoosableFileFilter(FileFilter filter) {}
      public void resetChoosableFileFilters() {}
    });
  }
}
