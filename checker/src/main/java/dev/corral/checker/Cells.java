package dev.corral.checker;

import dev.corral.Tiers;
import java.util.List;

/** There is one cache per tier setting, each with the same keys. A cell is one key of one cache. */
final class Cells {
  static final List<Tiers> TIERS = List.of(Tiers.values());
  static final int KEYS = 256;
  static final int KEYS_PER_TAG = 8;
  static final int COUNT = TIERS.size() * KEYS;

  private Cells() {}

  static int of(Tiers tiers, int key) {
    return TIERS.indexOf(tiers) * KEYS + key;
  }

  static Tiers tiers(int cell) {
    return TIERS.get(cell / KEYS);
  }

  static int key(int cell) {
    return cell % KEYS;
  }

  static String tag(int key) {
    return "group" + key / KEYS_PER_TAG;
  }

  static String name(int cell) {
    return tiers(cell) + "[" + key(cell) + "]";
  }
}
