package dev.corral.engine.internal.redis;

import static java.util.Objects.requireNonNull;

import dev.corral.engine.internal.store.Bus;
import dev.corral.engine.internal.store.LeaseEnd;
import dev.corral.engine.internal.store.Message;
import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.spi.RedisEndpoint;
import io.lettuce.core.cluster.SlotHash;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a link to each primary, gives each request to the right one, and passes on what they hear.
 */
final class Router implements PrimaryLink.Owner {
  private static final int REMEMBERED_IDS = 8192;
  private static final long RETRY = 200 * Time.MILLI;

  /** The links, and in a Cluster each slot's. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Table(List<PrimaryLink> links, @Nullable PrimaryLink[] bySlot) {}

  private final RedisContext context;
  private final String seeds;
  private final Discovery discovery;
  private final Outages outages = new Outages();
  private final Session unrouted = Session.down(new RedisClock());
  private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
  private final Set<String> tried = new HashSet<>();
  // Of the links that are down.
  private final Map<PrimaryLink, Backoff> backoffs = new HashMap<>();
  private final Backoff discoveryBackoff = new Backoff();
  private final Set<String> heardIds = new LinkedHashSet<>();
  private volatile Table table = new Table(List.of(), new PrimaryLink[0]);
  private Bus.@Nullable Listener listener;
  private Runnable onOpen = () -> {};
  private boolean closed;
  private boolean discovering;
  private boolean linkHasFailed;
  private long discoverAt;
  private int discoveryFailures;

  Router(RedisContext context, RedisEndpoint endpoint) {
    this.context = context;
    seeds = endpoint.toString();
    discovery = new Discovery(context.client(), endpoint);
  }

  /** Completes when each primary has been reached or tried once. */
  CompletableFuture<Void> start(Bus.Listener listener, Runnable onOpen) {
    this.listener = listener;
    this.onOpen = onOpen;
    context.client().onNewLogin(this::hurry);
    return firstAttempt.thenRun(context.client()::warmedUp);
  }

  List<PrimaryLink> links() {
    return table.links();
  }

  @Nullable PrimaryLink link(String name) {
    Table now = table;
    if (now.bySlot().length > 0) {
      return now.bySlot()[Shard.slotOf(name)];
    }
    return now.links().isEmpty() ? null : now.links().get(0);
  }

  Session session(String name) {
    PrimaryLink link = link(name);
    return link == null ? unrouted : link.session();
  }

  boolean inCluster() {
    return table.bySlot().length > 0;
  }

  String mode() {
    return discovery.mode();
  }

  @Nullable String problem() {
    return outages.problem();
  }

  /**
   * Queues a request for the next {@link #flush}. The backlog is checked here, on the loop, so that
   * no recovery can come between check and send.
   */
  void enqueue(Request request, @Nullable PrimaryLink link) {
    CommandConnection wire = link == null ? null : request.urgent ? link.control() : link.wire();
    InvalidationLog log = context.invalidations();
    if (wire == null) {
      request.completeExceptionally(Fault.DOWN);
    } else if (log.pending() > 0 && request.guarded.stream().anyMatch(log::isPending)) {
      request.completeExceptionally(Fault.PENDING);
    } else {
      wire.add(request);
    }
  }

  void close() {
    links().forEach(PrimaryLink::close);
    discovery.close();
    closed = true;
  }

  void flush() {
    links().forEach(PrimaryLink::flush);
  }

  void tick() {
    if (closed) {
      return;
    }
    long now = context.time().real();
    if (!discovering && now >= discoverAt && discoveryBackoff.isDue(now)) {
      context.client().guard.run(this::discover, this::notFound);
    }
    for (PrimaryLink link : links()) {
      Backoff backoff = backoffs.get(link);
      if (backoff == null || backoff.isDue(now)) {
        link.tick();
      }
    }
  }

  /** Tries at once to reach what is down. */
  void hurry() {
    backoffs.values().forEach(Backoff::hurry);
    discoveryBackoff.hurry();
  }

  private void discover() {
    discovering = true;
    if (linkHasFailed) {
      linkHasFailed = false;
      discovery.askAnother();
    }
    discovery
        .find()
        .whenComplete(
            (shards, failure) ->
                context
                    .client()
                    .guard
                    .run(
                        () -> {
                          if (failure == null) {
                            found(shards);
                          } else {
                            notFound(Fault.of(failure));
                          }
                        },
                        this::notFound));
  }

  private void found(List<Shard> shards) {
    discovering = false;
    if (!closed) {
      discoveryFailures = 0;
      discoveryBackoff.succeeded();
      apply(shards);
      discoverAt = nextDiscovery(true);
    }
  }

  private void notFound(Fault fault) {
    discovering = false;
    // Each server gets its turn before any pause grows, so that a bad one delays no failover.
    if (!closed && ++discoveryFailures >= discovery.choices()) {
      discoveryBackoff.failed(fault, context.time().real());
      if (links().isEmpty()) {
        outages.down(seeds, fault);
        firstAttempt.complete(null);
      } else if (allAreUp()) {
        outages.unwatched(seeds, fault);
      }
    }
    discoverAt = nextDiscovery(false);
  }

  private boolean allAreUp() {
    return links().stream().allMatch(link -> link.session().isUp());
  }

  private long nextDiscovery(boolean found) {
    if (found && mode().equals("standalone")) {
      return Long.MAX_VALUE;
    }
    if (!firstAttempt.isDone() && !found) {
      return 0;
    }
    boolean settled = found && allAreUp();
    return context.time().real() + (settled ? context.maxStaleness().toNanos() / 3 : RETRY);
  }

  private void apply(List<Shard> shards) {
    Map<String, PrimaryLink> old = new HashMap<>();
    links().forEach(link -> old.put(link.shard().address(), link));
    List<PrimaryLink> links = new ArrayList<>();
    List<PrimaryLink> added = new ArrayList<>();
    PrimaryLink[] bySlot = new PrimaryLink[shards.get(0).inCluster() ? SlotHash.SLOT_COUNT : 0];
    for (Shard shard : shards) {
      PrimaryLink kept = old.remove(shard.address());
      PrimaryLink link = kept != null ? kept : new PrimaryLink(shard, context, this);
      if (kept == null) {
        added.add(link);
      }
      link.update(shard);
      links.add(link);
      shard.slots().stream().forEach(slot -> bySlot[slot] = link);
    }
    if (old.isEmpty() && !links().isEmpty()) {
      // It replaces nobody, so it has its keys from primaries that took every invalidation so far.
      added.forEach(link -> link.vouchUpTo(context.invalidations().position()));
    }
    String successor = (added.isEmpty() ? links : added).get(0).shard().address();
    outages.handOver(seeds, successor);
    table = new Table(List.copyOf(links), bySlot);
    for (PrimaryLink gone : old.values()) {
      outages.replaced(gone.shard().address(), successor);
      gone.close();
      backoffs.remove(gone);
    }
    added.forEach(PrimaryLink::tick);
  }

  @Override
  public void heard(byte[] bytes) {
    // An invalidation that was not passed on is as bad as one that never came.
    context
        .client()
        .guard
        .run(() -> passOn(Message.parse(bytes)), fault -> links().forEach(PrimaryLink::distrust));
  }

  private void passOn(Message message) {
    if (inCluster() && !message.id().isEmpty() && isRepeat(message.id())) {
      return;
    }
    Message.Kind kind = message.kind();
    boolean foreign = !message.id().startsWith(context.node());
    if (kind != Message.Kind.EVICT && kind != Message.Kind.RESET) {
      LeaseEnd end = new LeaseEnd(kind, message.handover());
      message.names().forEach(name -> requireNonNull(listener).leaseEnded(name, end));
    } else if (foreign && kind == Message.Kind.EVICT && message.id().endsWith(Message.REPEAT)) {
      message.names().forEach(requireNonNull(listener)::repeated);
    } else if (foreign && kind == Message.Kind.EVICT) {
      if (FirstReleaseNodes.sent(message.id())) {
        message.names().forEach(requireNonNull(listener)::invalidatedByFirstRelease);
      }
      message.names().forEach(name -> requireNonNull(listener).invalidated(name, true));
    } else if (foreign) {
      links().forEach(PrimaryLink::distrust);
    }
  }

  // The Cluster bus brings each message to every primary, and this node listens on all of them.
  private boolean isRepeat(String id) {
    if (heardIds.size() >= REMEMBERED_IDS) {
      heardIds.remove(heardIds.iterator().next());
    }
    return !heardIds.add(id);
  }

  @Override
  public void refused(Request request, Fault fault) {
    String target = fault.redirection();
    if (target == null) {
      if (!fault.is("TRYAGAIN") && !request.probe) {
        outages.refused(fault);
      }
      request.completeExceptionally(fault);
      return;
    }
    if (fault.is("MOVED")) {
      discovery.redirected();
      discoverAt = 0;
    }
    // A probe is about its own primary, and must not wander.
    if (request.probe || request.redirects++ >= 5) {
      request.completeExceptionally(fault);
      return;
    }
    List<PrimaryLink> targets = redirected(request, target);
    // A wrong guess is sent back with MOVED, and the next one must still be asking.
    request.asking = fault.is("ASK") || (request.asking && targets.size() > 1);
    enqueue(request, targets.isEmpty() ? null : targets.get(request.redirects % targets.size()));
    flush();
  }

  /** The links that a redirection may mean. With an empty host or "?", it tells only the port. */
  private List<PrimaryLink> redirected(Request request, String target) {
    int colon = target.lastIndexOf(':');
    if (colon < 0 || !Discovery.isUnknown(target.substring(0, colon))) {
      return links().stream().filter(link -> link.shard().address().equals(target)).toList();
    }
    String port = target.substring(colon);
    List<PrimaryLink> onPort =
        links().stream().filter(link -> link.shard().address().endsWith(port)).toList();
    return onPort.size() < 2
        ? onPort
        : onPort.stream().filter(link -> !link.shard().holds(request.name)).toList();
  }

  @Override
  public boolean hasDeliveredAll() {
    return context.invalidations().pending() == 0
        && links().stream().noneMatch(link -> link.owesReset);
  }

  @Override
  public void opened(PrimaryLink link) {
    backoffs.remove(link);
    outages.up(link.shard().address());
    context.client().execute(onOpen);
    tried(link);
  }

  @Override
  public void failed(PrimaryLink link, Fault fault) {
    backoffs.computeIfAbsent(link, down -> new Backoff()).failed(fault, context.time().real());
    linkHasFailed = true;
    outages.down(link.shard().address(), fault);
    if (!mode().equals("standalone")) {
      discoverAt = Math.min(discoverAt, context.time().real() + RETRY);
    }
    tried(link);
  }

  private void tried(PrimaryLink link) {
    if (!firstAttempt.isDone()
        && tried.add(link.shard().address())
        && tried.size() >= links().size()) {
      firstAttempt.complete(null);
    }
  }
}
