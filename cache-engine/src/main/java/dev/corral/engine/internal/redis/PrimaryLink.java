package dev.corral.engine.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.support.Time;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's session with one primary, and the breaker for it: while the link is not open,
 * requests fail at once, and it starts one {@link LinkAttempt} after another. It opens once the
 * primary's {@link Dialect} is known, what its {@link Marks} show it to lack is back in the
 * backlog, and a heartbeat has returned through its {@link Hearing}.
 */
final class PrimaryLink {
  private static final Logger log = LoggerFactory.getLogger(PrimaryLink.class);
  private static final long RETRY = 200 * Time.MILLI;
  private static final long REFUSAL_SHOWN = 10 * Time.SECOND;

  private record Refusal(Fault fault, Session session, long at) {}

  /** Hears what happens on a link. */
  interface Owner {
    void heard(byte[] message);

    void refused(Request request, Fault fault);

    boolean hasDeliveredAll();

    void opened(PrimaryLink link);

    void failed(PrimaryLink link, Fault fault);
  }

  private final RedisContext context;
  private final Owner owner;
  private final RedisClock clock = new RedisClock();
  private final Hearing hearing;
  private final Marks marks;
  private volatile Shard shard;
  private volatile Session session;
  private volatile Dialect dialect = Dialect.ORDINARY;
  private volatile long lastHeartbeat;
  private volatile @Nullable Refusal refusal;
  private @Nullable LinkAttempt attempt;
  private long retryAt;

  /** Set when a tag's eviction could not be announced here, until a reset has been. */
  volatile boolean owesReset;

  PrimaryLink(Shard shard, RedisContext context, Owner owner) {
    this.shard = shard;
    this.context = context;
    this.owner = owner;
    session = Session.down(clock);
    lastHeartbeat = context.time().running();
    hearing = new Hearing(context, owner::heard, this::failed);
    marks = new Marks(context, this);
    marks.moveTo(shard.slots().length() - 1, false);
  }

  Shard shard() {
    return shard;
  }

  Session session() {
    return session;
  }

  Dialect dialect() {
    return dialect;
  }

  long heartbeatAge() {
    return context.time().running() - lastHeartbeat;
  }

  void noteRefusal(Fault fault) {
    refusal = new Refusal(fault, session, context.time().running());
  }

  /** What the primary has lately refused in this session, although it works. */
  @Nullable String refusal() {
    Refusal last = refusal;
    return last == null
            || last.session().hasEnded()
            || context.time().running() - last.at() > REFUSAL_SHOWN
        ? null
        : shard.address() + ": " + last.fault().explain();
  }

  /** The connection for requests, or null while the link is not open. */
  @Nullable CommandConnection wire() {
    return attempt != null && session.isUp() ? attempt.wire() : null;
  }

  /** The connection for urgent requests, or null while the link is not open. */
  @Nullable CommandConnection control() {
    return attempt != null && session.isUp() ? attempt.control() : null;
  }

  void flush() {
    CommandConnection control = control();
    if (control != null) {
      control.flush();
    }
    CommandConnection wire = wire();
    if (wire != null) {
      wire.flush();
    }
  }

  CompletableFuture<Boolean> catchUp(Session expected) {
    CommandConnection control = control();
    Subscription subscription = hearing.subscription();
    if (control == null || subscription == null || session != expected) {
      return completedFuture(false);
    }
    return subscription.catchUp(control, dialect).thenApply(heard -> heard && session == expected);
  }

  /**
   * As {@link Store#catchUpBehind}. Call it before the requests are flushed. In a Cluster or behind
   * a proxy it cannot, since an eviction's message may come some time after its deletion there.
   */
  CompletableFuture<Boolean> catchUpBehind(CompletableFuture<?> answered, Session expected) {
    CommandConnection wire = wire();
    Subscription subscription = hearing.subscription();
    Subscription.Trailer trailer =
        wire != null && subscription != null && dialect.mergesScripts()
            ? subscription.trail(wire)
            : null;
    if (trailer == null) {
      return completedFuture(false);
    }
    // Replies come in order. A request that has none yet was sent later or again, after the echo.
    return trailer
        .published()
        .handle((receivers, failure) -> failure == null && answered.isDone())
        .thenCompose(behind -> behind ? trailer.heard() : completedFuture(false))
        .thenApply(heard -> heard && session == expected);
  }

  void tick() {
    if (attempt == null) {
      if (context.time().real() >= retryAt) {
        attempt = new LinkAttempt(context, this, owner, hearing, marks);
        attempt.guarded(attempt::connect);
      }
    } else if (session.isUp()) {
      attempt.guarded(attempt::tick);
    }
  }

  void update(Shard next) {
    BitSet lost = (BitSet) shard.slots().clone();
    lost.andNot(next.slots());
    boolean movesMark =
        next.slots().length() != shard.slots().length() || lost.get(Math.max(0, marks.slot()));
    shard = next;
    if (movesMark) {
      marks.moveTo(next.slots().length() - 1, session.isUp());
    }
    // Invalidations for the slots that left are now another primary's to deliver.
    if (!lost.isEmpty()) {
      distrust();
    }
  }

  /** Says that this primary cannot lack the invalidations up to that position in the journal. */
  void vouchUpTo(long position) {
    marks.vouchUpTo(position);
  }

  void adopt(DialectProbe.Finding finding) {
    if (finding.dialect().confined() && !dialect.confined()) {
      log.info(
          "Redis at {} restricts scripts ({}). Corral keeps each to one slot, publishes apart from"
              + " them, and watches for shards that fail over behind the endpoint.",
          shard.address(),
          finding.reason());
    }
    dialect = finding.dialect();
  }

  void observeClock(long epochMicros, long sentAt) {
    clock.observe(epochMicros, sentAt, context.time().real());
  }

  /** Takes in the return of a heartbeat that was sent at that moment, over that connection. */
  void trust(long beatAt, CommandConnection control) {
    lastHeartbeat = beatAt;
    marks.heartbeatReturned();
    long until = beatAt + context.maxStaleness().toNanos();
    if (session.isUp()) {
      session.trustUntil(until);
    } else {
      Session next = Session.up(context.time().running(), until, clock);
      hearing.resume(next, control);
      session = next;
      owner.opened(this);
    }
  }

  /** Withdraws trust from all that has been read so far. */
  void distrust() {
    Session old = session;
    if (old.isUp()) {
      session = Session.up(context.time().running(), old.trustedUntil(), clock);
      old.trustUntil(0);
      old.end();
    }
    hearing.restartWith(session);
  }

  /** Ends the present attempt, if there is one. */
  void failed(Fault fault) {
    if (attempt != null) {
      // Any other refusal may mean that publishers have moved to another server. And behind a
      // proxy, the number of subscribers that a roll call needs is not to be had.
      close((!fault.isReply() || fault.is("BUSY")) && !dialect.confined());
      owner.failed(this, fault);
    }
  }

  void close() {
    close(false);
  }

  private void close(boolean keepSubscription) {
    LinkAttempt closing = attempt;
    attempt = null;
    Session old = session;
    session = Session.down(clock);
    old.end();
    long harmfulUntil = closing == null ? 0 : closing.close();
    hearing.stall(keepSubscription);
    // The eviction that makes up for a put must not come before the put itself can.
    retryAt = Math.max(context.time().real() + RETRY, harmfulUntil);
  }
}
