import VASSAL.build.module.DiceButton;
import VASSAL.counters.GamePiece;
import java.util.*;

/** Fixes the next roll or draw, so that a script plays the same game each time. */
public class Luck {
  /** `faces` count from 0, with commas between them. */
  public static void loadDice(String name, String faces) throws Exception {
    var next = new ArrayDeque<>(List.of(faces.split(",")));
    for (var dice : Probe.module().getAllDescendantComponentsOf(DiceButton.class))
      if (name.equals(dice.getConfigureName()))
        Probe.field(dice, "ran").set(dice, new Random() {
          @Override public int nextInt(int sides) {
            return next.isEmpty() ? super.nextInt(sides) : Integer.parseInt(next.remove());
          }
        });
  }

  public static void drawNext(String key) throws Exception {
    GamePiece piece = Table.find(key);
    Probe.field(piece.getParent(), "nextDraw").set(piece.getParent(), new ArrayList<>(List.of(piece)));
  }
}
