import VASSAL.build.widget.*;
import java.awt.*;
import java.awt.dnd.*;
import java.awt.event.*;
import java.util.*;
import java.util.List;
import javax.swing.*;
import javax.swing.text.JTextComponent;

/** Finds buttons, menus and dialogs on the screen, and tells which input the engine has received. */
public class Widgets {
  static final List<Component> known = new ArrayList<>();
  static MouseEvent lastMove;
  static Point draggedOver;
  static int presses, releases, drops;

  static void watch() {
    Toolkit.getDefaultToolkit().addAWTEventListener(event -> {
      if (event.getID() == MouseEvent.MOUSE_MOVED) lastMove = (MouseEvent) event;
      if (event.getID() == MouseEvent.MOUSE_PRESSED) presses++;
      if (event.getID() == MouseEvent.MOUSE_RELEASED) releases++;
    }, AWTEvent.MOUSE_EVENT_MASK | AWTEvent.MOUSE_MOTION_EVENT_MASK);
    DragSource.getDefaultDragSource().addDragSourceListener(new DragSourceAdapter() {
      @Override public void dragOver(DragSourceDragEvent event) { draggedOver = event.getLocation(); }
      @Override public void dragDropEnd(DragSourceDropEvent event) { draggedOver = null; drops++; }
    });
  }

  public static Object mouse() {
    return Probe.object("presses", presses, "releases", releases, "drops", drops, "dragged_over", draggedOver);
  }

  /** A screen point on a component, and whether the pointer is known to rest on it there. */
  static Map<String, Object> target(Component component, Point inside) {
    Window window = SwingUtilities.getWindowAncestor(component);
    Point at = new Point(inside);
    SwingUtilities.convertPointToScreen(at, component);
    boolean there = lastMove != null && lastMove.getLocationOnScreen().equals(at);
    boolean reached = there && SwingUtilities.isDescendingFrom(lastMove.getComponent(), window);
    if (there && !reached) window.toFront();
    return Probe.object("at", at, "reached", reached);
  }

  public static Object aimAtWidget(String id) {
    Component widget = known.get(Integer.parseInt(id));
    if (!widget.isShowing()) throw new NoSuchElementException("the widget has left the screen");
    return target(widget, new Point(widget.getWidth() / 2, widget.getHeight() / 2));
  }

  /** Brings a palette's piece to the front of its list. Null while the palette is closed. */
  public static Object aimAtSlot(String name) throws Exception {
    for (var shelf : Probe.module().getAllDescendantComponentsOf(ListWidget.class))
      for (var slot : shelf.getComponentsOf(PieceSlot.class)) {
        if (!name.equals(slot.getConfigureName())) continue;
        JList<?> list = Probe.read(shelf, "list");
        if (list == null || !list.isShowing()) return null;
        list.setSelectedValue(slot, true);
        SwingUtilities.getWindowAncestor(list).validate();
        Component panel = slot.getComponent();
        return target(panel, new Point(panel.getWidth() / 2, panel.getHeight() / 2));
      }
    throw new NoSuchElementException("no palette holds " + name);
  }

  public static Object widgets() throws Exception {
    var found = new ArrayList<Object>();
    for (Window window : Window.getWindows())
      if (window.isShowing()) collect(window, window instanceof Dialog && ((Dialog) window).isModal() ? "dialog" : "window", found);
    return found;
  }

  static void collect(Component component, String area, List<Object> found) throws Exception {
    if (!component.isShowing() || component.getWidth() == 0) return;
    if (component instanceof JMenuBar) area = "menubar";
    if (component instanceof JOptionPane) area = "dialog";
    if (component instanceof JPopupMenu)
      area = "menu" + Arrays.stream(MenuSelectionManager.defaultManager().getSelectedPath())
          .filter(element -> element instanceof JPopupMenu).takeWhile(element -> element != component).count();
    if (Startup.launched && component == Probe.read(Probe.module().getChatter(), "input")) area = "chat";
    String kind = null, text = null;
    var choices = new ArrayList<String>();
    if (component instanceof AbstractButton) {
      kind = "button";
      text = ((AbstractButton) component).getText();
    } else if (component instanceof JLabel) {
      kind = "label";
      text = ((JLabel) component).getText();
    } else if (component instanceof JTextComponent && area.matches("chat|dialog")) {
      kind = ((JTextComponent) component).isEditable() ? "field" : "label";
      text = component instanceof JPasswordField ? "" : ((JTextComponent) component).getText();
    } else if (component instanceof JComboBox || component instanceof JList) {
      kind = "choice";
      ListModel<?> model = component instanceof JList ? ((JList<?>) component).getModel() : ((JComboBox<?>) component).getModel();
      for (int i = 0; i < model.getSize(); i++) choices.add(String.valueOf(model.getElementAt(i)));
    }
    if (kind != null) {
      if (!known.contains(component)) known.add(component);
      found.add(Probe.object(
          "id", known.indexOf(component), "kind", kind, "area", area, "text", Objects.toString(text, ""),
          "tooltip", Objects.toString(((JComponent) component).getToolTipText(), ""), "choices", choices,
          "enabled", component.isEnabled(), "focused", component.isFocusOwner()));
    } else if (component instanceof Container) {
      for (Component child : ((Container) component).getComponents()) collect(child, area, found);
    }
  }

  public static void choose(String id, String index) {
    Component widget = known.get(Integer.parseInt(id));
    if (widget instanceof JList) ((JList<?>) widget).setSelectedIndex(Integer.parseInt(index));
    else ((JComboBox<?>) widget).setSelectedIndex(Integer.parseInt(index));
  }

  public static void closeMenus() {
    MenuSelectionManager.defaultManager().clearSelectedPath();
  }

  public static void placeMainWindow(String width, String height) {
    JFrame window = Probe.module().getPlayerWindow();
    window.setExtendedState(Frame.NORMAL);
    window.setBounds(0, 0, Integer.parseInt(width), Integer.parseInt(height));
    window.validate();
  }
}
