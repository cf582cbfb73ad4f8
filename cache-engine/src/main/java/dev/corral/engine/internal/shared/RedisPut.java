package dev.corral.engine.internal.shared;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.engine.internal.entry.PendingEntry;
import dev.corral.engine.internal.entry.Token;
import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.store.Store;
import dev.corral.engine.spi.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * A put that does not wait for its tokens. Under the wrong ones its entry is invalid, and so as
 * good as evicted. It is then written again, over whatever has come since: that may be a load's
 * older value, and any other write has raced with this one.
 */
final class RedisPut implements SharedTier.Put {
  private final Store store;
  private final Session session;
  private final String name;
  private final Stamp stamp;
  private final ToLongFunction<PendingEntry> millisToKeep;

  RedisPut(
      Store store,
      Session session,
      String name,
      Stamp stamp,
      ToLongFunction<PendingEntry> millisToKeep) {
    this.store = store;
    this.session = session;
    this.name = name;
    this.stamp = stamp;
    this.millisToKeep = millisToKeep;
  }

  @Override
  public CompletableFuture<Boolean> hasTokens() {
    return stamp.actual().handle((tokens, unavailable) -> unavailable == null && session.isUp());
  }

  @Override
  public CompletableFuture<Boolean> send(
      PendingEntry entry, byte[] over, BooleanSupplier wanted, Runnable allSent) {
    Token[] used = stamp.bestKnown();
    byte[] bytes = entry.toBytes(used, session.clock());
    long millis = millisToKeep.applyAsLong(entry);
    CompletableFuture<Boolean> first = store.put(name, bytes, millis, over);
    return stamp
        .actual()
        .handle(
            (tokens, unavailable) -> {
              if (unavailable != null) {
                return first.thenCompose(stored -> Futures.<Boolean>failed(unavailable));
              }
              if (Token.haveSameValues(tokens, used)) {
                allSent.run();
                return first;
              }
              return first.thenCompose(
                  stored -> {
                    if (!wanted.getAsBoolean()) {
                      return completedFuture(stored);
                    }
                    byte[] restamped = entry.toBytes(tokens, session.clock());
                    var again = store.put(name, restamped, millis, over);
                    allSent.run();
                    return again;
                  });
            })
        .thenCompose(Function.identity());
  }
}
