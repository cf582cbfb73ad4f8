package dev.corral.engine.internal.store;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The invalidations that Redis acknowledged last, in case it goes back in time. One thread. */
public final class Journal {
  public static final int LIMIT = Backlog.LIMIT;

  private final @Nullable String[] ring = new String[LIMIT];
  // By covering tag, the position of the last name that the ring dropped.
  private final Map<String, Long> forgotten = new HashMap<>();
  private long position;

  /** How many names have been added. */
  public long position() {
    return position;
  }

  public void add(String name) {
    int at = (int) (++position % LIMIT);
    String dropped = ring[at];
    if (dropped != null) {
      forgotten.put(Names.cover(dropped), position - LIMIT);
    }
    ring[at] = name;
  }

  /**
   * What must be evicted again if a primary, holding the names that match, lost all after a mark.
   */
  public List<String> since(long mark, Predicate<String> heldThere) {
    List<String> names = new ArrayList<>();
    forgotten.forEach(
        (cover, last) -> {
          if (last > mark) {
            names.add(cover);
          }
        });
    for (long next = Math.max(mark, position - LIMIT) + 1; next <= position; next++) {
      String name = ring[(int) (next % LIMIT)];
      if (name != null && heldThere.test(name)) {
        names.add(name);
      }
    }
    return names;
  }
}
