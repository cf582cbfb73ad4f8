package dev.corral.spring.internal.takeover;

import dev.corral.engine.spi.LogLimit;
import dev.corral.spring.internal.cache.SpringCache;
import dev.corral.spring.internal.tx.TransactionBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** A cache that Corral serves. Each write also drops the entry that the old cache has. */
public final class ServedCache extends TakenCache {

  private final SpringCache own;
  private final boolean store;
  private final OldEntries entries;

  /** The old cache of a {@code store} is given each value, since no method could load it again. */
  ServedCache(SpringCache own, Cache old, boolean store) {
    super(old, own);
    this.own = own;
    this.store = store;
    this.entries = new OldEntries(own.getName(), old, new LogLimit());
  }

  /** Corral's cache, in the old one's scope. */
  public SpringCache own() {
    return own;
  }

  /** Equal for two of them if they stand for the same cache of the old manager. */
  public Object place() {
    return own.forCaller(own.as(Object.class), null).entry("");
  }

  /** Drops the keys from the old cache, or all keys if null. */
  public void dropOld(@Nullable List<Object> keys, @Nullable TransactionBuffer tx) {
    entries.drop(keys, tx);
  }

  /** Follows a put. */
  public void replaceOld(Object key, @Nullable Object value, @Nullable TransactionBuffer tx) {
    if (!store || value == null) {
      dropOld(List.of(key), tx);
    } else if (tx == null) {
      entries.put(key, value);
    } else {
      tx.whenSettled(
          () -> {
            if (tx.isSound()) {
              entries.put(key, value);
            }
          });
    }
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    own.put(key, value);
    replaceOld(key, value, transaction());
  }

  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    ValueWrapper held = own.putIfAbsent(key, value);
    if (held == null) {
      replaceOld(key, value, transaction());
    }
    return held;
  }

  @Override
  public void evict(Object key) {
    own.evict(key);
    dropOld(List.of(key), transaction());
  }

  @Override
  public boolean evictIfPresent(Object key) {
    boolean present = own.evictIfPresent(key);
    dropOld(List.of(key), transaction());
    return present;
  }

  @Override
  public void clear() {
    own.clear();
    dropOld(null, transaction());
  }

  @Override
  public boolean invalidate() {
    boolean held = own.invalidate();
    dropOld(null, transaction());
    return held;
  }

  private @Nullable TransactionBuffer transaction() {
    return own.owner().transactions().current();
  }
}
