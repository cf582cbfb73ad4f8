package dev.corral.engine.internal.shared;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.entry.Entry;
import dev.corral.engine.spi.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tier that has nothing, and lets every caller load. */
final class NoSharedTier implements SharedTier {

  @Override
  public CompletableFuture<SharedRead> read(KeyCall call, boolean slide) {
    return completedFuture(SharedRead.ABSENT);
  }

  @Override
  public CompletableFuture<Void> readAll(List<KeyCall> calls, ObjIntConsumer<SharedRead> found) {
    return Futures.done();
  }

  @Override
  public CompletableFuture<SharedRead> readBeforeLoad(
      KeyCall call, @Nullable Supplier<Ask> ifAbsent) {
    return completedFuture(SharedRead.ABSENT);
  }

  @Override
  public CompletableFuture<SharedRead> take(KeyCall call, Taken awaited, byte[] entry) {
    return completedFuture(SharedRead.ABSENT);
  }

  @Override
  public boolean loadsStayLocal() {
    return true;
  }

  @Override
  public CompletableFuture<LeaseReply> lease(KeyCall call, SharedRead seen, Ask ask) {
    return completedFuture(new Granted(null));
  }

  @Override
  public void touch(KeyCall call, Entry near, Runnable gone) {}

  @Override
  public CompletableFuture<Long> goneAt(KeyCall call) {
    return completedFuture(Long.MAX_VALUE);
  }

  @Override
  public @Nullable Put preparePut(KeyCall call, long ownTtl) {
    return null;
  }
}
