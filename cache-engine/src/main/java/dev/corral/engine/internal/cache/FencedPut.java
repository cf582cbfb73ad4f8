package dev.corral.engine.internal.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.CacheStats.Count;
import dev.corral.engine.internal.call.CallOptions;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.load.ExternalLoad;
import dev.corral.engine.internal.store.Bus;
import dev.corral.engine.spi.Lookup;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A put that loses to any invalidation since its call's snapshot.
 *
 * <p>It takes an empty key's lease as its fence, without waiting for a load that holds it. What a
 * load has stored meanwhile it replaces as a refresh would, since it may stand for a write.
 */
record FencedPut(CacheParts parts, KeyCall call, @Nullable Object value) {

  /** Gives false if it was outdated, and changed nothing. */
  CompletableFuture<Boolean> start() {
    if (loses()) {
      return completedFuture(false);
    }
    parts.controls().limiter.exempt(call.runner());
    return parts
        .reader()
        .claimMissed(with(call.options().forRefresh().waitingAtMost(0)))
        // A failure is that of a load which it had begun to follow.
        .handle((found, failure) -> store(found))
        .thenCompose(stored -> stored);
  }

  private CompletableFuture<Boolean> store(@Nullable Lookup<Object> found) {
    if (found instanceof ExternalLoad empty) {
      return empty.put(value).thenApply(filled -> true);
    }
    // The value may be that of a put whose message is still on its way.
    Bus bus = parts.core().node.bus;
    return call.runner()
        .after(
            bus.catchUp(call.name(), bus.session(call.name())),
            (caughtUp, failure) -> loses() ? completedFuture(false) : replace());
  }

  private CompletableFuture<Boolean> replace() {
    parts.controls().limiter.exempt(call.runner());
    return parts.reader().refresh(call, () -> completedFuture(value)).thenApply(replaced -> true);
  }

  private boolean loses() {
    boolean outdated = parts.core().outdatedAt(call) != Long.MAX_VALUE;
    if (outdated) {
      parts.core().counters.add(Count.LOADS_OVERTAKEN);
    }
    return outdated;
  }

  private KeyCall with(CallOptions options) {
    return new KeyCall(options, call.runner(), call.key(), call.id(), call.name(), call.tags());
  }
}
