import VASSAL.build.GpIdChecker;
import VASSAL.build.module.PrototypesContainer;
import VASSAL.build.widget.PieceSlot;
import VASSAL.tools.image.ImageUtils;
import VASSAL.tools.image.svg.SVGImageUtils;
import java.awt.Dimension;
import java.util.*;

/** What the engine makes of the module's own parts. */
public class Parts {
  /** A picture's width and height, or the name of the exception that loading it gives. */
  public static Object picture(String name) {
    var module = Probe.module();
    String path = name.startsWith("/") ? name : module.getResourcePathFinder().findImagePath(name);
    try (var in = module.getDataArchive().getInputStream(path)) {
      if (path.endsWith(".svg")) {
        Dimension size = SVGImageUtils.getImageSize(path, in);
        return List.of(size.width, size.height);
      }
      var image = ImageUtils.getImage(path, in);
      return List.of(image.getWidth(), image.getHeight());
    } catch (Exception failure) {
      return failure.getClass().getSimpleName();
    }
  }

  /** Those that the editor's Remove Unused Images would keep. */
  public static Object picturesInUse() {
    return Probe.module().getAllImageNames();
  }

  public static Object hasPrototype(String name) {
    return PrototypesContainer.getPrototype(name) != null;
  }

  /** How many GPIDs the editor would change. */
  public static Object faultyGpids() throws Exception {
    var checker = new GpIdChecker(Probe.module());
    Probe.module().getAllDescendantComponentsOf(PieceSlot.class).forEach(checker::add);
    for (var prototypes : Probe.module().getComponentsOf(PrototypesContainer.class))
      prototypes.getDefinitions().forEach(checker::add);
    return Probe.<List<?>>read(checker, "errorSlots").size();
  }
}
