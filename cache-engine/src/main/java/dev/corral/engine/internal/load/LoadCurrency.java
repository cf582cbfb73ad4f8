package dev.corral.engine.internal.load;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.Tiers;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.core.CacheCore;
import dev.corral.engine.internal.entry.PendingEntry;
import dev.corral.engine.internal.shared.Lease;
import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.support.Time;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** How current one load's value is, where its loader may see old data: a snapshot, or a replica. */
final class LoadCurrency {
  private final CacheCore cache;
  private final KeyCall call;
  private final Session session;
  private final long beganAt;

  LoadCurrency(CacheCore cache, KeyCall call, Session session, long beganAt) {
    this.cache = cache;
    this.call = call;
    this.session = session;
    this.beganAt = beganAt;
  }

  boolean seesThePresent() {
    return call.options().snapshot() == 0 && cache.sourceLag == 0;
  }

  /**
   * Hears every invalidation that the lease does not fence, unless that was done along with asking
   * for it. Gives a moment up to which the load has missed none, or zero if that is not to be had.
   */
  CompletableFuture<Long> catchUp(@Nullable Lease lease) {
    if (lease == null) {
      return catchUpNow();
    }
    return lease
        .caughtUp()
        .thenCompose(
            heard ->
                heard && !session.hasEnded() ? completedFuture(lease.askedAt()) : catchUpNow());
  }

  private CompletableFuture<Long> catchUpNow() {
    return cache.node.bus.catchUp(call.name(), session).thenApply(heard -> heard ? beganAt : 0);
  }

  /**
   * {@code sourceLag}. A node that has only just begun to listen, or has not caught up, may have
   * missed an invalidation.
   */
  PendingEntry allowForLag(PendingEntry pending, boolean heardAll) {
    if (cache.sourceLag == 0) {
      return pending;
    }
    long changedAt = cache.node.history.lastChange(call.id(), call.tags());
    if (session.isUp()) {
      changedAt = Math.max(changedAt, heardAll ? session.startedAt() : beganAt);
    }
    long snapshot = call.options().snapshot();
    if (changedAt == 0 || (snapshot == 0 ? beganAt : snapshot) >= changedAt + cache.sourceLag) {
      return pending;
    }
    Time time = cache.node.time;
    long now = time.now();
    return pending.endingBy(now + changedAt + cache.sourceLag - time.running(), now);
  }

  /**
   * Until when a value from the call's snapshot may be given to others. Till then, whatever went
   * unheard is too recent to break the bound on staleness.
   */
  long goodUntil(long outdatedAt, boolean heardAll) {
    long snapshot = call.options().snapshot();
    return cache.tiers == Tiers.SHARED
        ? snapshot
        : Math.min(outdatedAt, heardAll ? outdatedAt : snapshot + cache.node.maxStaleness);
  }

  /** The result of any slow load in an outage is kept too, as an unconfirmed copy. */
  boolean isKeepableNear(long goodUntil) {
    long now = cache.node.time.running();
    boolean slow = now - beganAt >= cache.node.maxStaleness;
    return now < goodUntil || (slow && !session.isUp() && cache.keepsUnconfirmed());
  }
}
