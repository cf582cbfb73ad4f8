package dev.corral.engine.internal.read;

import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * When each key and tag was last invalidated, in fixed memory. Names that share a cell blur
 * together, which can only make one seem more recently changed than it was.
 */
final class History {
  private static final int BITS = 15;

  private final AtomicLongArray moments = new AtomicLongArray(1 << BITS);

  void note(int hash, long moment) {
    moments.accumulateAndGet(cell(hash), moment, Math::max);
  }

  boolean isQuietSince(int hash, long moment) {
    return moments.get(cell(hash)) < moment;
  }

  boolean areQuietSince(List<String> tags, long moment) {
    return tags.stream().allMatch(tag -> isQuietSince(tag.hashCode(), moment));
  }

  private static int cell(int hash) {
    return (hash * 0x9E3779B9) >>> (32 - BITS);
  }
}
