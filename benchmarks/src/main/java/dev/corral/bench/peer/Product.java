package dev.corral.bench.peer;

import java.util.Arrays;
import java.util.Random;

/** An immutable value: about 300 bytes as JSON, or as many more as are asked for. */
public record Product(
    long id,
    long version,
    String sku,
    String name,
    String brand,
    String description,
    long priceCents,
    int stock,
    boolean active) {
  public static final int BYTES = 300;

  private static final int BYTES_WITHOUT_DESCRIPTION = 150;
  private static final String PROSE = prose();

  public static Product of(long id) {
    return of(id, 0, BYTES);
  }

  public static Product of(long id, long version, int bytes) {
    int from = Math.floorMod(id * 31, PROSE.length() / 2);
    String description = PROSE.substring(from, from + bytes - BYTES_WITHOUT_DESCRIPTION);
    return new Product(
        id,
        version,
        "SKU-" + id,
        "Walnut desk " + id,
        "Northwood",
        description,
        10_000 + id % 9_000,
        (int) (id % 500),
        true);
  }

  /** Words from a vocabulary of 500, so that a value compresses as text does, and no better. */
  private static String prose() {
    var random = new Random(1);
    var words = new String[500];
    Arrays.setAll(words, i -> Long.toString(random.nextLong(1L << random.nextInt(10, 45)), 36));
    var text = new StringBuilder();
    while (text.length() < 20_000) {
      text.append(words[random.nextInt(words.length)]).append(' ');
    }
    return text.toString();
  }
}
