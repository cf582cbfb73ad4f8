package dev.corral;

import org.jspecify.annotations.Nullable;

/** Reads one value from the source. */
@FunctionalInterface
public interface Loader<K, V> {

  /** Returns the key's value, or null if it does not exist. */
  @Nullable V load(K key) throws Exception;
}
