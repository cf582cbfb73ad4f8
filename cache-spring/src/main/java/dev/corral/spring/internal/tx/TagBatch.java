package dev.corral.spring.internal.tx;

import dev.corral.engine.spi.Engine;
import dev.corral.engine.spi.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Tags to evict together. There may be one for each of thousands of keys. */
public record TagBatch(Engine engine, List<String> tags) implements Runnable {
  /** So many take a round trip each, which needs no thread but the caller's. */
  private static final int FEW = 8;

  /** Evicts them, and blocks until that is done. */
  @Override
  public void run() {
    if (tags.size() > FEW) {
      Futures.await(start());
    } else {
      tags.forEach(engine::evictTag);
    }
  }

  public CompletableFuture<Void> start() {
    return Futures.all(tags.stream().map(engine::evictTagAsync).toList());
  }
}
