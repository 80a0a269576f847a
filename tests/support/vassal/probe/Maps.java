import VASSAL.build.module.Map;
import VASSAL.build.module.map.*;
import VASSAL.build.module.map.boardPicker.Board;
import VASSAL.build.module.map.boardPicker.board.MapGrid;
import VASSAL.counters.*;
import java.awt.*;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import javax.swing.*;

/** Brings pieces and places into view. It changes only the view, never anything that a log records. */
public class Maps {
  static final int MARGIN = 90; // wider than the band in which a drag scrolls the map

  static Map named(String name) {
    for (Map map : Map.getMapList()) if (name.isEmpty() || name.equals(map.getMapName())) return map;
    throw new NoSuchElementException("no map is called " + name);
  }

  /** Opens the map, beside the main window if it has its own, and scrolls to the point. */
  static void reveal(Map map, Point point) {
    Window main = Probe.module().getPlayerWindow();
    Window window = SwingUtilities.getWindowAncestor(map.getView());
    if (window != main) {
      var screen = Toolkit.getDefaultToolkit().getScreenSize();
      if (!window.isShowing() || window.getX() < main.getWidth() - MARGIN) {
        window.setBounds(main.getWidth(), 0, screen.width - main.getWidth(), main.getHeight());
        window.setVisible(true);
      }
      window.toFront();
    }
    window.validate();
    Rectangle inner = map.getView().getVisibleRect();
    inner.grow(-MARGIN, -MARGIN);
    if (!inner.contains(map.mapToComponent(point))) map.centerAt(point);
  }

  static Point point(String x, String y) {
    return new Point(Integer.parseInt(x), Integer.parseInt(y));
  }

  public static Object locate(String mapName, String location) {
    Map map = named(mapName);
    for (Board board : map.getBoards()) {
      if (board.getGrid() == null) continue;
      try {
        Point at = board.globalCoordinates(board.getGrid().getLocation(location));
        at.translate(board.bounds().x, board.bounds().y);
        if (location.equals(map.locationName(at))) return at;
      } catch (MapGrid.BadCoords | RuntimeException notOnThisGrid) {
        // Grids cannot reverse every name that they give; the search below can.
      }
    }
    var inside = new ArrayList<Point>();
    var size = map.mapSize();
    for (int x = 0; x < size.width; x += 16)
      for (int y = 0; y < size.height; y += 16)
        if (location.equals(map.locationName(new Point(x, y)))) inside.add(new Point(x, y));
    if (inside.isEmpty()) throw new NoSuchElementException(map.getMapName() + " has no location " + location);
    return middle(inside);
  }

  static Point middle(List<Point> points) {
    double x = points.stream().mapToInt(p -> p.x).average().orElseThrow();
    double y = points.stream().mapToInt(p -> p.y).average().orElseThrow();
    return points.stream().min(Comparator.comparingDouble(p -> p.distanceSq(x, y))).orElseThrow();
  }

  public static Object locationName(String mapName, String x, String y) {
    return named(mapName).locationName(named(mapName).snapTo(point(x, y)));
  }

  public static Object aimAtPoint(String mapName, String x, String y) {
    Map map = named(mapName);
    reveal(map, point(x, y));
    return Widgets.target(map.getView(), map.mapToComponent(point(x, y)));
  }

  /** Where to let go, given that the piece in hand was not gripped at its centre. */
  public static Object aimDrop(String mapName, String x, String y) throws Exception {
    Map map = named(mapName);
    reveal(map, point(x, y));
    Object drag = PieceMover.AbstractDragHandler.getTheDragHandler();
    Point at = map.mapToComponent(point(x, y));
    at.translate(-Probe.<Integer>read(drag, "currentPieceOffsetX"), -Probe.<Integer>read(drag, "currentPieceOffsetY"));
    return Widgets.target(map.getView(), at);
  }

  /** A spot where a click hits this piece, with its stack spread out; or hits its closed stack. */
  public static Object aimAtPiece(String key, String wholeStack) {
    GamePiece piece = Table.find(key);
    Map map = piece.getMap();
    if (map == null) throw new NoSuchElementException(key + " is on no map");
    Stack stack = piece.getParent();
    boolean whole = Boolean.parseBoolean(wholeStack) && stack != null;
    closeStacks();
    Point centre = piece.getPosition();
    if (stack != null && !whole && stack.getPieceCount() > 1) {
      stack.setExpanded(true);
      Point offset = stack.getStackMetrics().relativePosition(stack, piece);
      centre = new Point(centre.x + offset.x, centre.y + offset.y);
    }
    reveal(map, centre);
    Rectangle box = piece.getShape().getBounds();
    box.translate(centre.x, centre.y);
    box = map.mapToComponent(box).intersection(map.getView().getVisibleRect());
    for (int step : new int[] {Math.max(1, box.width / 6), 1}) {
      var hits = new ArrayList<Point>();
      for (int x = box.x + step / 2; x < box.getMaxX(); x += step)
        for (int y = box.y + step / 2; y < box.getMaxY(); y += step) {
          GamePiece hit = map.findPiece(map.componentToMap(new Point(x, y)), PieceFinder.DECK_OR_PIECE_IN_STACK);
          if (hit == piece || whole && hit != null && hit.getParent() == stack) hits.add(new Point(x, y));
        }
      if (!hits.isEmpty()) return Widgets.target(map.getView(), middle(hits));
    }
    throw new NoSuchElementException(key + " is covered: no click can reach it");
  }

  public static void closeStacks() {
    for (Map map : Map.getMapList()) {
      for (GamePiece piece : map.getPieces()) if (piece instanceof Stack) ((Stack) piece).setExpanded(false);
      map.repaint();
    }
  }

  public static void deselect() {
    KeyBuffer.getBuffer().clear();
  }

  public static void zoom(String mapName, String factor) {
    var zoomers = named(mapName).getComponentsOf(Zoomer.class);
    if (zoomers.isEmpty()) throw new NoSuchElementException("the map cannot zoom");
    zoomers.get(0).setZoomFactor(Double.parseDouble(factor));
  }

  /** Whether a mouse-over viewer is open; null if the map has none. */
  public static Object detailsShown(String mapName) throws Exception {
    var viewers = named(mapName).getComponentsOf(CounterDetailViewer.class);
    for (var viewer : viewers)
      if (Probe.<Boolean>read(viewer, "graphicsVisible") || Probe.<Boolean>read(viewer, "textVisible")) return true;
    return viewers.isEmpty() ? null : false;
  }

  /** Paints now, and tells whether every board tile in view has arrived and faded in. */
  public static Object painted() throws Exception {
    boolean done = true;
    for (Map map : Map.getMapList()) {
      if (!map.getView().isShowing()) continue;
      map.getView().paintImmediately(map.getView().getVisibleRect());
      for (Board board : map.getBoards()) {
        for (var tile : Probe.<java.util.Map<?, java.util.concurrent.Future<?>>>read(board, "requested").values())
          done &= tile.isDone();
        for (float opacity : Probe.<java.util.Map<?, Float>>read(board, "alpha").values()) done &= opacity >= 1;
      }
    }
    Toolkit.getDefaultToolkit().sync();
    return done;
  }
}
