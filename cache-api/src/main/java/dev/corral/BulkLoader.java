package dev.corral;

import java.util.Map;
import java.util.Set;

/** Reads many values from the source at once. */
@FunctionalInterface
public interface BulkLoader<K, V> {

  /** Returns the values that exist. A key left out does not exist; one not asked for is ignored. */
  Map<K, ? extends V> load(Set<K> keys) throws Exception;
}
