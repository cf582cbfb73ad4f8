package dev.corral.engine.internal.shared;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.CacheSpec;
import dev.corral.CacheStats.Count;
import dev.corral.Tiers;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.entry.Deadlines;
import dev.corral.engine.internal.entry.Entry;
import dev.corral.engine.internal.entry.ExpiryRules;
import dev.corral.engine.internal.entry.Token;
import dev.corral.engine.internal.store.ServerClock;
import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.store.Store;
import dev.corral.engine.internal.store.StoredEntry;
import dev.corral.engine.internal.support.Counters;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.internal.value.Packed;
import dev.corral.engine.internal.value.UnreadableException;
import dev.corral.engine.internal.value.ValueFormat;
import dev.corral.engine.spi.Futures;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A cache's entries in Redis: from bytes to entries that can be trusted, and back. */
public final class RedisTier implements SharedTier {

  // The header at its longest, and what compression can add.
  private static final long OVERHEAD = 2 << 20;

  private final Store store;
  private final SharedTokens tokens;
  private final RedisLeasing leasing;
  private final Time time;
  private final long maxStaleness;
  private final ExpiryRules rules;
  private final Counters counters;
  private final long largestEntry;

  /** Whether tokens must be read with each entry, so that no clear is heard late. */
  private final boolean strict;

  public RedisTier(Fleet fleet, CacheSpec<?, ?> spec, ExpiryRules rules, Counters counters) {
    store = fleet.store();
    tokens = fleet.tokens();
    leasing = new RedisLeasing(fleet, spec, rules, counters);
    time = fleet.time();
    maxStaleness = fleet.maxStaleness();
    this.rules = rules;
    this.counters = counters;
    largestEntry = spec.maxValueSize() + OVERHEAD;

    strict = spec.tiers() == Tiers.SHARED;
  }

  @Override
  public CompletableFuture<SharedRead> read(KeyCall call, boolean slide) {
    return read(call, slide, false, null);
  }

  @Override
  public CompletableFuture<SharedRead> readBeforeLoad(
      KeyCall call, @Nullable Supplier<Ask> ifAbsent) {
    return read(call, true, true, ifAbsent);
  }

  private CompletableFuture<SharedRead> read(
      KeyCall call, boolean slide, boolean beforeLoad, @Nullable Supplier<Ask> ifAbsent) {
    Session session = store.session(call.name());
    if (!session.isUp()) {
      return completedFuture(SharedRead.FAILED);
    }
    Asked asked = new Asked(session, time.now(), beforeLoad);
    long slideMillis = slide && rules.slide() > 0 ? Time.millis(rules.slide()) : 0;
    CompletableFuture<byte @Nullable []> reply = store.get(call.name(), slideMillis);
    CompletableFuture<?> current = tokens.readAlong(call.tags(), session, asked.at(), strict);
    BooleanSupplier tokensFailed = () -> strict && current.isCompletedExceptionally();
    CompletableFuture<Supplier<CompletableFuture<SharedRead>>> next =
        Futures.alongWith(reply, current)
            .thenCompose(
                bytes -> {
                  if (bytes == null && ifAbsent != null && !tokensFailed.getAsBoolean()) {
                    return leasing
                        .send(call, SharedRead.ABSENT, ifAbsent.get())
                        .thenApply(answer -> () -> answer.get().thenApply(SharedRead::absent));
                  }
                  return completedFuture(() -> check(call, bytes, asked, time.now(), slideMillis));
                });
    return call.runner()
        .after(
            next,
            (step, failure) -> {
              if (failure != null || tokensFailed.getAsBoolean()) {
                return completedFuture(SharedRead.FAILED);
              }
              try {
                return step.get();
              } finally {
                // Tokens that nobody holds are forgotten, and would be read again.
                Reference.reachabilityFence(current);
              }
            });
  }

  @Override
  public CompletableFuture<SharedRead> take(KeyCall call, Taken awaited, byte[] entry) {
    // A message that comes late may have an eviction behind it that is older than maxStaleness.
    return strict || awaited.session().hasEnded() || !awaited.session().isTrusted(time.now())
        ? readBeforeLoad(call, null)
        : check(
            call,
            entry,
            new Asked(awaited.session(), awaited.lease().askedAt(), true),
            time.now(),
            0);
  }

  @Override
  public CompletableFuture<Void> readAll(List<KeyCall> calls, ObjIntConsumer<SharedRead> found) {
    Session session = store.session(calls.get(0).name());
    if (strict || rules.slide() > 0 || !session.isUp()) {
      return Futures.done();
    }
    Asked asked = new Asked(session, time.now(), true);
    List<String> names = new ArrayList<>(calls.size());
    Set<String> tags = new HashSet<>();
    List<String> lastTags = List.of();
    for (KeyCall call : calls) {
      names.add(call.name());
      if (!call.tags().equals(lastTags)) {
        lastTags = call.tags();
        tags.addAll(lastTags);
      }
    }
    var reply = store.getAll(names);
    CompletableFuture<?> current =
        reply.isDone() ? Futures.done() : tokens.readAlong(tags, session, asked.at(), false);
    return calls
        .get(0)
        .runner()
        .after(
            Futures.alongWith(reply, current),
            (replies, failure) -> {
              try {
                return failure != null ? Futures.done() : checkAll(calls, replies, asked, found);
              } finally {
                Reference.reachabilityFence(current);
              }
            });
  }

  private CompletableFuture<Void> checkAll(
      List<KeyCall> calls,
      List<byte @Nullable []> replies,
      Asked asked,
      ObjIntConsumer<SharedRead> found) {
    List<CompletableFuture<?>> checks = new ArrayList<>();
    long now = time.now();
    for (int i = 0; i < replies.size(); i++) {
      int index = i;
      var checked = check(calls.get(i), replies.get(i), asked, now, 0);
      if (checked.isDone() && !checked.isCompletedExceptionally()) {
        found.accept(checked.join(), index);
      } else {
        checks.add(checked.thenAccept(read -> found.accept(read, index)));
      }
    }
    return Futures.all(checks);
  }

  /** In which session and when Redis was asked for an entry, and whether a lease would follow. */
  private record Asked(Session session, long at, boolean beforeLoad) {}

  private CompletableFuture<SharedRead> check(
      KeyCall call, byte @Nullable [] bytes, Asked asked, long now, long slideMillis) {
    if (bytes == null) {
      return completedFuture(SharedRead.ABSENT);
    }
    byte[] head = StoredEntry.head(bytes);
    StoredEntry stored;
    try {
      if (bytes.length > largestEntry) {
        throw new UnreadableException("it is larger than maxValueSize");
      }
      stored = StoredEntry.parse(bytes);
    } catch (UnreadableException e) {
      return unreadable(head, e);
    }
    Session session = asked.session();
    ServerClock clock = session.clock();
    Deadlines deadlines =
        new Deadlines(
            clock.toLocal(stored.freshUntil()), clock.toLocal(stored.endsAt()), stored.renewable());
    if (slideMillis > 0) {
      correct(call, head, deadlines, stored.payload() == null, slideMillis);
    }
    List<String> tags = call.tags();
    if (rules.judge(deadlines, now) == ExpiryRules.Verdict.DEAD
        || (tags.size() > 1 && !stored.tags().keySet().containsAll(tags.subList(1, tags.size())))) {
      return rejected(head);
    }
    // A lease checks only the call's own tags.
    boolean checkedLater = asked.beforeLoad() && stored.tags().size() == tags.size() - 1;
    var terms = new SharedTokens.Terms(session, asked.at(), now, strict, checkedLater);
    return call.runner()
        .after(
            tokens.match(tags.get(0), stored, terms),
            (stamp, failure) -> {
              if (failure != null || stamp == null) {
                return completedFuture(
                    failure != null
                        ? SharedRead.FAILED
                        : SharedRead.doubted(head, Leases.digest(stored)));
              }
              ValueFormat format = call.options().format();
              try {
                Packed value = stored.payload() == null ? null : format.unpack(stored.payload());
                if (value != null) {
                  leasing.noteValue(false);
                }
                long recentUntil = recentUntil(stamp, session, asked.at());
                Entry entry =
                    new Entry(call.id(), value, format, deadlines, stamp, session, recentUntil);
                return completedFuture(new SharedRead(entry, head, asked.at(), false));
              } catch (UnreadableException e) {
                return unreadable(head, e);
              }
            });
  }

  private long recentUntil(Token[] stamp, Session session, long askedAt) {
    long until = askedAt + maxStaleness;
    for (Token token : stamp) {
      until = Math.min(until, Math.max(token.readAt + maxStaleness, session.trustedUntil()));
    }
    return until;
  }

  private CompletableFuture<SharedRead> unreadable(byte[] head, UnreadableException why) {
    counters.report(
        Count.UNREADABLE_ENTRIES, "treats an entry in Redis as a miss", why.getMessage());
    return rejected(head);
  }

  private static CompletableFuture<SharedRead> rejected(byte[] head) {
    return completedFuture(new SharedRead(null, head, 0, false));
  }

  @Override
  public boolean loadsStayLocal() {
    return leasing.loadsStayLocal();
  }

  @Override
  public CompletableFuture<LeaseReply> lease(KeyCall call, SharedRead seen, Ask ask) {
    return leasing.ask(call, seen, ask);
  }

  @Override
  public void touch(KeyCall call, Entry near, Runnable gone) {
    long slideMillis = Time.millis(rules.slide());
    store
        .get(call.name(), slideMillis)
        .thenAccept(
            bytes -> {
              if (bytes == null) {
                gone.run();
              } else {
                correct(call, StoredEntry.head(bytes), near.deadlines, false, slideMillis);
              }
            });
  }

  // GETEX sets the TTL blindly: past the entry's end, or on a null, which does not slide.
  private void correct(KeyCall call, byte[] head, Deadlines deadlines, boolean absent, long set) {
    long millis = rules.millisToKeep(deadlines, absent, time.now());
    if (millis != set) {
      store.setTimeLeft(call.name(), head, millis);
    }
  }

  @Override
  public CompletableFuture<Long> goneAt(KeyCall call) {
    long now = time.now();
    return call.runner()
        .after(
            store.timeLeft(call.name()),
            (millis, failure) ->
                completedFuture(
                    failure == null && millis >= 0
                        ? now + ServerClock.between(0, millis)
                        : Long.MAX_VALUE));
  }

  @Override
  public @Nullable Put preparePut(KeyCall call, long ownTtl) {
    Session session = store.session(call.name());
    if (!session.isUp()) {
      return null;
    }
    long life = rules.longestLife(ownTtl);
    Stamp stamp = tokens.hold(call.tags(), session, life, life, time.now());
    return new RedisPut(store, session, call.name(), stamp, leasing::millisToKeep);
  }
}
