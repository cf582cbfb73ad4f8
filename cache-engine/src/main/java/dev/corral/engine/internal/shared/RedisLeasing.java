package dev.corral.engine.internal.shared;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.CacheSpec;
import dev.corral.CacheStats.Count;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.entry.ExpiryRules;
import dev.corral.engine.internal.entry.PendingEntry;
import dev.corral.engine.internal.entry.Token;
import dev.corral.engine.internal.shared.SharedTier.Ask;
import dev.corral.engine.internal.shared.SharedTier.Granted;
import dev.corral.engine.internal.shared.SharedTier.LeaseReply;
import dev.corral.engine.internal.shared.SharedTier.NoLease;
import dev.corral.engine.internal.shared.SharedTier.Taken;
import dev.corral.engine.internal.store.Message;
import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.store.Store;
import dev.corral.engine.internal.support.Counters;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.spi.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One cache's leases in Redis: asking for one together with its tokens, and filling under it. */
final class RedisLeasing {
  // Each try that fails does so because somebody else changed the key in between.
  private static final int TRIES = 4;
  private static final int LOCAL_STREAK = 16;

  private final Store store;
  private final SharedTokens tokens;
  private final Leases leases;
  private final Time time;
  private final ExpiryRules rules;
  private final Counters counters;
  private final long maxWait;
  private final boolean sourceLags;
  private final AbsenceBudget absences;

  // Races only shift the guess.
  private int localInARow;
  private boolean everShared;

  RedisLeasing(Fleet fleet, CacheSpec<?, ?> spec, ExpiryRules rules, Counters counters) {
    store = fleet.store();
    tokens = fleet.tokens();
    leases = fleet.leases();
    time = fleet.time();
    this.rules = rules;
    this.counters = counters;
    maxWait = spec.maxWait().toNanos();
    sourceLags = !spec.sourceLag().isZero();
    absences = new AbsenceBudget(time, spec.ttl(), spec.nullTtl());
  }

  boolean loadsStayLocal() {
    return localInARow >= (everShared ? LOCAL_STREAK : 1);
  }

  /** Notes a value that was loaded or read, and whether it must stay in this process. */
  void noteValue(boolean local) {
    if (local) {
      localInARow = Math.min(LOCAL_STREAK, localInARow + 1);
    } else if (!everShared || localInARow != 0) {
      everShared = true;
      localInARow = 0;
    }
  }

  long millisToKeep(PendingEntry entry) {
    return rules.millisToKeep(
        requireNonNull(entry.deadlines()), entry.encoded() == null, time.now());
  }

  CompletableFuture<LeaseReply> ask(KeyCall call, SharedRead seen, Ask ask) {
    return call.runner().after(send(call, seen, ask), RedisLeasing::take);
  }

  /** The half of {@link #ask} that may run on any thread. It gives the other half. */
  CompletableFuture<Supplier<CompletableFuture<LeaseReply>>> send(
      KeyCall call, SharedRead seen, Ask ask) {
    return new Attempt(call, seen, ask, ask == Ask.BY_FORCE ? Store.ANY_LEASE : "", 1).send();
  }

  private static CompletableFuture<LeaseReply> take(
      Supplier<CompletableFuture<LeaseReply>> answer, @Nullable Throwable failure) {
    return failure == null ? answer.get() : completedFuture(NoLease.UNAVAILABLE);
  }

  /** One request for a lease, sent together with those for its tokens. */
  private final class Attempt {
    private final KeyCall call;
    private final SharedRead seen;
    private final Ask ask;
    private final int number;
    private final Session session;
    private final long askedAt = time.now();

    /** A holder to take the lease from, if its stamp is out of date. */
    private final String suspect;

    private volatile CompletableFuture<Boolean> caughtUp = completedFuture(false);

    Attempt(KeyCall call, SharedRead seen, Ask ask, String suspect, int number) {
      this.call = call;
      this.seen = seen;
      this.ask = ask;
      this.suspect = suspect;
      this.number = number;
      session = store.session(call.name());
    }

    CompletableFuture<Supplier<CompletableFuture<LeaseReply>>> send() {
      if (!session.isUp() || number > TRIES) {
        return completedFuture(() -> completedFuture(NoLease.UNAVAILABLE));
      }
      // News of a clear may still be on its way, and a load under an old stamp is wasted. And an
      // entry may have been rejected for a token that is newer than this node's.
      long since = number == 1 && seen.head().length == 0 ? call.runner().startedAt() : askedAt;
      Stamp stamp =
          tokens.hold(call.tags(), session, rules.longestLife(0) + maxWait, leases.ttl(), since);
      if (suspect.isEmpty() || ask == Ask.BY_FORCE) {
        return send(stamp);
      }
      // By a wrong guess, a holder whose stamp is current would lose its lease.
      return stamp.actual().thenCompose(held -> send(new Stamp(held, stamp.actual())));
    }

    private CompletableFuture<Supplier<CompletableFuture<LeaseReply>>> send(Stamp stamp) {
      String digest = Leases.digest(stamp.expected());
      String own = ask == Ask.FOR_OUTDATED_LOAD ? Leases.OUTDATED : digest;
      String id = leases.newId(own, session.clock()) + (ask == Ask.BY_FORCE ? Leases.REFRESH : "");
      Runnable keepTokens =
          () ->
              stamp
                  .actual()
                  .thenAccept(
                      held -> tokens.keepFor(held, session, leases.ttl(), 2 * leases.ttl()));
      String takeFrom = isRespected(suspect, digest) ? "" : suspect;
      CompletableFuture<Store.Grant> reply =
          leases.acquire(call.name(), id, seen.head(), takeFrom, keepTokens);
      CompletableFuture<Store.Grant> answered = Futures.alongWith(reply, stamp.actual());
      if (sourceLags || call.options().snapshot() != 0) {
        caughtUp = store.catchUpBehind(answered, call.name(), session);
      }
      return answered.thenApply(grant -> () -> judge(grant, id, stamp));
    }

    private CompletableFuture<LeaseReply> judge(Store.Grant grant, String id, Stamp stamp) {
      if (stamp.actual().isCompletedExceptionally()) {
        leases.release(id, Message.Kind.RELEASED);
        return completedFuture(NoLease.UNAVAILABLE);
      }
      Token[] held = stamp.actual().join();
      boolean expected = Token.haveSameValues(held, stamp.expected());
      if (grant instanceof Store.Grant.NewEntry
          || (ask != Ask.BY_FORCE && Leases.digest(held).equals(seen.doubted()))) {
        leases.release(id, Message.Kind.RELEASED);
        return completedFuture(NoLease.NEW_ENTRY);
      }
      boolean alive = Token.allAlive(held);
      if (grant instanceof Store.Grant.Held holder) {
        if (!alive || !isRespected(holder.lease(), Leases.digest(held))) {
          return again(holder.lease());
        }
        return completedFuture(
            new Taken(
                new RedisLease(this, holder.lease(), held, false),
                session,
                leases.beganAt(holder.lease(), session.clock()),
                leases.nanosLeft(holder)));
      }
      if ((alive && expected) || number == TRIES) {
        return completedFuture(new Granted(new RedisLease(this, id, held, true)));
      }
      leases.release(id, Message.Kind.RELEASED);
      return again(suspect);
    }

    private CompletableFuture<LeaseReply> again(String holder) {
      return call.runner()
          .after(new Attempt(call, seen, ask, holder, number + 1).send(), RedisLeasing::take);
    }

    private boolean isRespected(String lease, String currentDigest) {
      return lease.startsWith(currentDigest)
          || (ask == Ask.FOR_OUTDATED_LOAD && lease.startsWith(Leases.OUTDATED));
    }
  }

  private final class RedisLease implements Lease {
    private final Attempt origin;
    private final String name;
    private final String id;
    private final Token[] stamp;
    private final boolean owned;

    RedisLease(Attempt origin, String id, Token[] stamp, boolean owned) {
      this.origin = origin;
      name = origin.call.name();
      this.id = id;
      this.stamp = stamp;
      this.owned = owned;
    }

    @Override
    public long askedAt() {
      return origin.askedAt;
    }

    @Override
    public CompletableFuture<Boolean> caughtUp() {
      return origin.caughtUp;
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public Token[] stamp() {
      return stamp;
    }

    @Override
    public boolean isOwn() {
      return owned && leases.isHeld(id);
    }

    @Override
    public boolean fences() {
      // A refresh announces its change only as it ends, and then spares an entry that is new to it.
      return owned || origin.call.options().snapshot() == 0 || !id.endsWith(Leases.REFRESH);
    }

    @Override
    public boolean admits(PendingEntry entry) {
      if (entry.encoded() != null) {
        noteValue(entry.isLocal());
        absences.valueStored();
        if (entry.isLocal()) {
          keepTokens(entry);
          return false;
        }
      } else if (origin.seen.head().length == 0 && !absences.take()) {
        counters.report(
            Count.ABSENCES_NOT_SHARED,
            "keeps further absences out of Redis for now",
            "many keys do not exist, and would push real entries out. Each node remembers its own"
                + " unless the cache is Tiers.SHARED; a bloomFilter keeps them from the source");
        return false;
      }
      return true;
    }

    @Override
    public CompletableFuture<Boolean> fill(PendingEntry entry) {
      return ending(store.fill(name, id, bytes(entry), millisToKeep(entry)));
    }

    @Override
    public CompletableFuture<?> fillSent() {
      return leases.isNewest(id) ? store.flush() : Futures.done();
    }

    @Override
    public CompletableFuture<Boolean> replace(PendingEntry entry) {
      // After a failover, an entry that the refresh has not seen may be older instead of newer.
      return ending(store.replace(name, id, bytes(entry), millisToKeep(entry), origin.seen.head()))
          .thenCompose(
              stored ->
                  stored || !origin.session.hasEnded()
                      ? completedFuture(stored)
                      : store.invalidate(List.of(name)).thenApply(evicted -> false));
    }

    @Override
    public void release(Message.Kind how) {
      if (isOwn()) {
        leases.release(id, how);
        if (how == Message.Kind.FAILED && stamp.length > 1 && !absences.take()) {
          tokens.dropUnused(stamp, 2 * leases.ttl());
        }
      }
    }

    /** The entry's bytes, once its tokens are on their way to outlive it. */
    private byte[] bytes(PendingEntry entry) {
      keepTokens(entry);
      return entry.toBytes(stamp, store.session(name).clock());
    }

    private void keepTokens(PendingEntry entry) {
      Session session = store.session(name);
      long life = requireNonNull(entry.deadlines()).endsAt() - time.now();
      // Other values will come to bear a value's tags. An absence's may be its alone.
      tokens.keepFor(stamp, session, life, entry.encoded() == null ? life : 2 * life);
    }

    private CompletableFuture<Boolean> ending(CompletableFuture<Boolean> write) {
      return write.thenApply(
          stored -> {
            leases.forget(id);
            return stored;
          });
    }
  }
}
