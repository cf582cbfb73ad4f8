package dev.corral.engine.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.engine.internal.store.Message;
import dev.corral.engine.internal.store.Names;
import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.store.Store;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.spi.RedisEndpoint;
import dev.corral.monitor.AuditReport;
import dev.corral.monitor.NodeStatus;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store's operations as Redis commands and scripts. */
public final class RedisStore implements Store {
  private static final Logger log = LoggerFactory.getLogger(RedisStore.class);
  private static final int TOKEN_DIGITS = 12;

  private final RedisContext context;
  private final Invalidations invalidations;
  private final Router router;
  private final Dispatcher dispatcher;
  private final FirstReleaseNodes firstRelease;
  private final long createdAt;
  private final LeaseCommands leases;
  private final AtomicReference<@Nullable Request> unansweredPut = new AtomicReference<>();

  /** Creates one that tells {@code latency} how long replies take, on the loop. */
  public RedisStore(
      RedisEndpoint endpoint,
      String namespace,
      Duration timeout,
      Duration maxStaleness,
      Time time,
      LongConsumer latency) {
    String node = HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
    RedisConnector client = new RedisConnector(endpoint, timeout);
    String prefix = Names.prefix(namespace);
    InvalidationLog own = new InvalidationLog();
    context = new RedisContext(client, own, time, prefix, node, timeout, maxStaleness, latency);
    router = new Router(context, endpoint);
    invalidations = new Invalidations(context, router);
    dispatcher = new Dispatcher(client, router, invalidations);
    leases = new LeaseCommands(context, router, dispatcher, invalidations);
    firstRelease = new FirstReleaseNodes(context, dispatcher);
    createdAt = time.real();
  }

  @Override
  public void start(Listener listener) {
    Duration longest = context.client().patience().multipliedBy(3);
    context
        .client()
        .within(longest, "connection", dispatcher.start(listener, context.maxStaleness().toNanos()))
        .exceptionally(late -> null)
        .join();
  }

  @Override
  public Session session(String name) {
    return router.session(name);
  }

  @Override
  public List<Session> sessions() {
    return router.links().stream().map(PrimaryLink::session).toList();
  }

  @Override
  @SuppressWarnings("unchecked") // GET's reply.
  public CompletableFuture<byte @Nullable []> get(String name, long slideMillis) {
    String key = context.key(name);
    if (slideMillis != 0 && dialect(name).slidesByScript()) {
      return dispatcher
          .submit(Request.script(name, Script.SLIDE, List.of(key), slideMillis).guard())
          .list()
          .thenApply(found -> found.isEmpty() ? null : (byte[]) found.get(0));
    }
    Request request =
        slideMillis == 0
            ? Request.command(name, CommandType.GET, key)
            : Request.command(name, CommandType.GETEX, key, "PX", slideMillis);
    // A put that waits in line has asked for its tokens, and is sent by a thread that cannot wait.
    Request put = unansweredPut.get();
    if (put != null && Names.isTag(name)) {
      request.followedBy = put.bytes;
    }
    CompletableFuture<?> reply = dispatcher.submit(request.guard());
    return (CompletableFuture<byte @Nullable []>) reply;
  }

  @Override
  @SuppressWarnings("unchecked") // MGET's reply.
  public CompletableFuture<List<byte @Nullable []>> getAll(List<String> names) {
    if (!dialect(names.get(0)).mergesReads()) {
      return completedFuture(List.of());
    }
    Object[] keys = names.stream().map(name -> context.key(name).getBytes(UTF_8)).toArray();
    Request request = Request.command(names.get(0), CommandType.MGET, keys);
    request.guarded = names;
    return dispatcher.submit(request).thenApply(reply -> (List<byte[]>) reply);
  }

  @Override
  public CompletableFuture<Long> timeLeft(String name) {
    return dispatcher
        .submit(Request.command(name, CommandType.PTTL, context.key(name)))
        .thenApply(Long.class::cast);
  }

  @Override
  public void setTimeLeft(String name, byte[] head, long millis) {
    dispatcher.submit(
        Request.script(name, Script.EXPIRE, List.of(context.key(name)), head, millis));
  }

  @Override
  public CompletableFuture<Grant> acquire(
      String name, String lease, long millis, byte[] rejected, String takeFrom) {
    return leases.acquire(name, lease, millis, rejected, takeFrom);
  }

  @Override
  public CompletableFuture<Boolean> renew(String name, String lease, long millis) {
    return leases.renew(name, lease, millis);
  }

  @Override
  public CompletableFuture<?> release(String name, String lease, Message.Kind how) {
    return leases.release(name, lease, how);
  }

  @Override
  public CompletableFuture<Boolean> fill(String name, String lease, byte[] entry, long millis) {
    return leases.fill(name, lease, entry, millis);
  }

  @Override
  public CompletableFuture<?> flush() {
    return dispatcher.flush();
  }

  @Override
  public CompletableFuture<Boolean> replace(
      String name, String lease, byte[] entry, long millis, byte[] old) {
    byte[] message = invalidations.message(Message.Kind.EVICT, List.of(name));
    List<String> keys = context.entryAndLease(name);
    Request request =
        Request.script(
            name, Script.FILL, keys, lease, entry, millis, context.channel(), message, 0, old);
    return change(request).thenApply(Request::isYes);
  }

  @Override
  public CompletableFuture<Boolean> put(String name, byte[] entry, long millis, byte[] over) {
    byte[] message = invalidations.message(Message.Kind.EVICT, List.of(name));
    var deadline = new Request.Deadline(session(name).clock());
    List<String> keys = context.entryAndLease(name);
    Request request =
        Request.script(
            name, Script.PUT, keys, entry, millis, over, deadline, context.channel(), message);
    unansweredPut.set(request);
    request.whenComplete(
        (reply, failure) -> {
          unansweredPut.compareAndSet(request, null);
          // No eviction follows a conditional put that fails, and its script may have run.
          if (failure != null && request.isFramed() && !Arrays.equals(over, ANY_ENTRY)) {
            context.invalidations().unannounced(name);
          }
        });
    return change(request)
        .thenApply(
            reply -> {
              if (reply.isEmpty()) {
                throw new Fault("a put arrived too late");
              }
              return Request.isYes(reply);
            });
  }

  @Override
  public CompletableFuture<Long> token(String tag) {
    return get(tag, 0).thenApply(RedisStore::parseToken);
  }

  @Override
  public CompletableFuture<Long> keepToken(String tag, long proposal, long millis) {
    String fresh = HexFormat.of().toHexDigits(proposal, TOKEN_DIGITS);
    Request request = Request.script(tag, Script.TOKEN, List.of(context.key(tag)), fresh, millis);
    // Out of its turn, it could create the token of a put that a later eviction has passed.
    return dispatcher
        .submit(request.guard().inTurn())
        .list()
        .thenApply(reply -> parseToken((byte[]) reply.get(0)));
  }

  @Override
  public void dropToken(String tag, long token, long millis) {
    String text = HexFormat.of().toHexDigits(token, TOKEN_DIGITS);
    dispatcher.submit(Request.script(tag, Script.UNTOKEN, List.of(context.key(tag)), text, millis));
  }

  @Override
  public long flushedAt() {
    return context.invalidations().flushedAt();
  }

  @Override
  public CompletableFuture<Void> invalidate(List<String> names) {
    return dispatcher.invalidate(names);
  }

  @Override
  public CompletableFuture<Boolean> catchUp(String name, Session session) {
    return dispatcher.urgently(
        () -> {
          PrimaryLink link = router.link(name);
          return link == null ? completedFuture(false) : link.catchUp(session);
        });
  }

  @Override
  public CompletableFuture<Boolean> catchUpBehind(
      CompletableFuture<?> answered, String name, Session session) {
    return dispatcher.onLoop(
        () -> {
          PrimaryLink link = router.link(name);
          return link == null ? completedFuture(false) : link.catchUpBehind(answered, session);
        });
  }

  @Override
  public CompletableFuture<List<String>> exchange(String name, String own, long millis) {
    List<String> keys = List.of(context.key(name));
    return dispatcher
        .submit(Request.script(name, Script.WAITS, keys, context.node(), own, millis))
        .list()
        .thenApply(others -> others.stream().map(Request::text).toList());
  }

  @Override
  public CompletableFuture<Boolean> reachesFirstRelease(String name) {
    return firstRelease.areListening(name);
  }

  @Override
  public boolean isPending(String name) {
    return context.invalidations().isPending(name);
  }

  @Override
  public long pending(String cacheTag) {
    return context.invalidations().pending(cacheTag);
  }

  @Override
  public NodeStatus status(long nearBytes, long nearMemory) {
    List<PrimaryLink> links = router.links();
    int primaries = Math.max(1, links.size());
    int down = primaries - (int) links.stream().filter(link -> link.session().isUp()).count();
    long age =
        links.stream()
            .mapToLong(PrimaryLink::heartbeatAge)
            .max()
            .orElse(context.time().real() - createdAt);
    // A server that takes entries and refuses an invalidation must not look healthy.
    String refusal = down == 0 ? invalidations.refusal() : null;
    var problems =
        down > 0
            ? Stream.ofNullable(router.problem())
            : Stream.concat(Stream.ofNullable(refusal), links.stream().map(PrimaryLink::refusal));
    return new NodeStatus(
        router.mode(),
        primaries,
        refusal == null ? down : 1,
        problems.filter(Objects::nonNull).findFirst().orElse(null),
        Duration.ofNanos(age),
        invalidations.pending(),
        nearBytes,
        nearMemory);
  }

  @Override
  public AuditReport audit(int maxKeys) {
    return new AuditConnections(context).audit(router.links(), maxKeys);
  }

  @Override
  public void close() {
    context.client().execute(router::hurry);
    // The loop goes on reconnecting and delivering meanwhile.
    long giveUpAt =
        context.time().real() + context.client().patience().plus(context.timeout()).toNanos();
    while (invalidations.pending() > 0 && context.time().real() < giveUpAt) {
      LockSupport.parkNanos(10 * Time.MILLI);
    }
    CompletableFuture.runAsync(dispatcher::close, context.client().loop).join();
    if (invalidations.pending() > 0) {
      log.warn(
          "Closing with {} invalidations that Redis never took. Other nodes may serve those entries"
              + " until their TTL. See docs/troubleshooting.md#an-eviction-may-be-lost.",
          invalidations.pending());
    }
    context.client().close();
  }

  /** Sends a write that invalidates, and notes it in the journal as Redis acknowledges it. */
  private CompletableFuture<List<?>> change(Request request) {
    // Attached before the request is sent, so that it runs on the loop.
    CompletableFuture<List<?>> noted =
        request
            .list()
            .thenApply(
                reply -> {
                  if (request.script == Script.FILL || (!reply.isEmpty() && Request.isYes(reply))) {
                    context.invalidations().taken(request.name, request.receipt);
                  }
                  return reply;
                });
    dispatcher.submit(request.guard().inTurn());
    return noted;
  }

  private Dialect dialect(String name) {
    return Dialect.of(router.link(name));
  }

  private static long parseToken(byte @Nullable [] text) {
    if (text == null || text.length != TOKEN_DIGITS) {
      return 0;
    }
    try {
      return HexFormat.fromHexDigitsToLong(Request.text(text));
    } catch (IllegalArgumentException foreign) {
      return 0;
    }
  }
}
