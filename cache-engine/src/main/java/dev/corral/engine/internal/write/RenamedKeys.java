package dev.corral.engine.internal.write;

import dev.corral.CacheStats.Count;
import dev.corral.engine.internal.core.CacheCore;
import dev.corral.engine.internal.key.Keys;
import dev.corral.engine.spi.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Carries writes between this node and those of release 0.1.0, for the keys to which that release
 * gives {@link Keys#isRenamed another text}. Its text holds every field, a password too, so it is
 * never written here. Each side instead loses all the entries that could be meant.
 */
public record RenamedKeys(CacheCore cache) {
  /** Clears the cache if one of the keys is renamed and such a node is running. Never fails. */
  CompletableFuture<Void> written(List<Object> ids) {
    if (!cache.node.hasFleet() || ids.stream().noneMatch(Keys::isRenamed)) {
      return Futures.done();
    }
    return cache
        .node
        .bus
        .reachesFirstRelease(cache.keys.tag)
        .thenCompose(running -> running ? clear() : Futures.done());
  }

  /** Takes in such a node's invalidation of one key. */
  public void heard(Object id) {
    // It knows no scope that Corral works out, so a key in none may mean the entry of any.
    boolean anyScope = cache.keys.hasScopes() && !Keys.text(id).startsWith("@");
    boolean renamed = Keys.isCompound(id) && cache.keys.hasRenamedTexts();
    if ((anyScope || renamed) && !cache.node.isClosed()) {
      clear();
    }
    if (Keys.isCompound(id)) {
      cache.node.dropTag(cache.keys.localTag);
      cache.near.table().cleared();
    }
  }

  private CompletableFuture<Void> clear() {
    cache.counters.add(Count.CLEARS);
    return cache.node.evictTag(cache.keys.tag).thenRun(cache.near.table()::cleared);
  }
}
