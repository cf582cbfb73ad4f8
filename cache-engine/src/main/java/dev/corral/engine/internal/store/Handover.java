package dev.corral.engine.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/**
 * A small entry that comes with the end of its lease, so that waiters need not ask for it. {@code
 * fill.lua} adds it to the message as a last line, in the form of a name that stands for nothing.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record Handover(String lease, byte[] entry) {
  static final String NAME = "#entry:{";

  private static final int LARGEST = 2048;
  // Every node gets the message, whether it waits or not.
  private static final int MOST_BYTES_IN_ALL = 32 << 10;

  /** The largest entry that is worth sending to so many nodes. */
  public static long largestFor(long nodes) {
    return Math.min(LARGEST, MOST_BYTES_IN_ALL / Math.max(1, nodes));
  }

  /** Reads the last line of a message, which begins with {@link #NAME} and ends with a brace. */
  static @Nullable Handover parse(byte[] message) {
    String text = new String(message, ISO_8859_1);
    String line = text.substring(text.lastIndexOf('\n') + 1 + NAME.length(), text.length() - 1);
    int space = line.indexOf(' ');
    if (space < 0) {
      return null;
    }
    String entry = line.substring(space + 1).replace("%n", "\n").replace("%p", "%");
    return new Handover(line.substring(0, space), entry.getBytes(ISO_8859_1));
  }
}
