package dev.corral.engine.internal.shared;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.corral.engine.internal.entry.Token;
import dev.corral.engine.internal.store.Message;
import dev.corral.engine.internal.store.ServerClock;
import dev.corral.engine.internal.store.Store;
import dev.corral.engine.internal.store.StoredEntry;
import dev.corral.engine.internal.support.Randoms;
import dev.corral.engine.internal.support.Threads;
import dev.corral.engine.internal.support.Time;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The leases that this node holds, and the watchdog that renews them. */
@SuppressWarnings("CollectionUndefinedEquality") // Futures are kept by identity.
public final class Leases {
  private static final HexFormat HEX = HexFormat.of();
  private static final Pattern BEGAN = Pattern.compile(":\\p{XDigit}{16}:(\\d{1,15})");

  /** The digest of no stamp, so that every other caller takes such a lease over. */
  static final String OUTDATED = "000000000000";

  /** Ends the id of a {@code refresh}'s lease. */
  static final String REFRESH = ":r";

  private static final class Holding {
    final String name;
    final Runnable keepTokens;
    long renewedAt;

    Holding(String name, Runnable keepTokens, long renewedAt) {
      this.keepTokens = keepTokens;
      this.name = name;
      this.renewedAt = renewedAt;
    }
  }

  private final Store store;
  private final Time time;
  private final long ttl;
  private final Map<String, Holding> held = new ConcurrentHashMap<>();
  private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();
  private volatile String newest = "";
  private volatile boolean closed;

  public Leases(Store store, Time time, Threads threads, Duration ttl) {
    this.store = store;
    this.time = time;
    this.ttl = ttl.toNanos();
    threads.every(this.ttl / 12, this::renew);
  }

  // A sum, so that the order of tags does not matter.
  static String digest(Token[] stamp) {
    long sum = 0;
    for (Token token : stamp) {
      sum += token.value;
    }
    return HEX.toHexDigits(sum, 12);
  }

  static String digest(StoredEntry entry) {
    return HEX.toHexDigits(
        entry.tags().values().stream().reduce(entry.cacheToken(), Long::sum), 12);
  }

  /** The id of a lease for a load that begins now. */
  String newId(String digest, ServerClock clock) {
    return digest + ":" + HEX.toHexDigits(Randoms.next()) + ":" + clock.toServer(time.running());
  }

  /** When the load under a lease began. One that does not say is taken to be new. */
  long beganAt(String id, ServerClock clock) {
    Matcher began = BEGAN.matcher(id);
    long now = time.running();
    return began.find() ? Math.min(now, clock.toLocal(Long.parseLong(began.group(1)))) : now;
  }

  /** How long to wait for a lease of which Redis said this, even if it said nonsense. */
  long nanosLeft(Store.Grant.Held holder) {
    long millis = Time.millis(ttl);
    return Time.MILLI
        * (1 + (holder.millisLeft() < 0 ? millis : Math.min(holder.millisLeft(), millis)));
  }

  long ttl() {
    return ttl;
  }

  /** Asks for a lease, with each of whose renewals {@code keepTokens} is run. */
  CompletableFuture<Store.Grant> acquire(
      String name, String id, byte[] seen, String takeFrom, Runnable keepTokens) {
    held.put(id, new Holding(name, keepTokens, time.real()));
    newest = id;
    if (closed) {
      forget(id);
      return failedFuture(new IllegalStateException("closed"));
    }
    return store
        .acquire(name, id, Time.millis(ttl), seen, takeFrom)
        .whenComplete(
            (grant, failure) -> {
              if (!(grant instanceof Store.Grant.Granted)) {
                forget(id);
              }
            });
  }

  /** Says that a fill has ended the lease, or found it lost. */
  void forget(String id) {
    held.remove(id);
  }

  /** Whether this node has asked for no lease since that one. */
  boolean isNewest(String id) {
    return id.equals(newest);
  }

  boolean isHeld(String id) {
    return held.containsKey(id);
  }

  /** A lease that cannot be released runs out. */
  void release(String id, Message.Kind how) {
    Holding lease = held.remove(id);
    if (lease != null) {
      CompletableFuture<?> reply = store.release(lease.name, id, how).exceptionally(down -> null);
      unanswered.add(reply);
      reply.thenRun(() -> unanswered.remove(reply));
    }
  }

  public void close() {
    closed = true;
    held.keySet().forEach(id -> release(id, Message.Kind.RELEASED));
    unanswered.forEach(CompletableFuture::join);
  }

  private void renew() {
    long now = time.real();
    held.forEach(
        (id, lease) -> {
          if (now - lease.renewedAt >= ttl / 3) {
            lease.renewedAt = now;
            lease.keepTokens.run();
            store
                .renew(lease.name, id, Time.millis(ttl))
                .thenAccept(
                    kept -> {
                      if (!kept) {
                        forget(id);
                      }
                    });
          }
        });
  }
}
