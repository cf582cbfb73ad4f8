package dev.corral.spring.internal.cache;

import dev.corral.engine.spi.Futures;
import dev.corral.spring.internal.tx.TagBatch;
import dev.corral.spring.internal.tx.TransactionBuffer;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a write outdates outside its caller's scope, where that is an {@link
 * InferredScope}.
 *
 * @param beside the cache in another scope, if it has any of them
 * @param keys those to evict there, or null for all
 * @param tags the {@link KeyTags} that reach the remaining scopes
 */
record OtherCopies(
    Caches owner,
    @Nullable TransactionalCache beside,
    @Nullable Collection<Object> keys,
    List<String> tags) {

  CompletableFuture<Void> evictNow(boolean blocking) {
    TagBatch batch = new TagBatch(owner.engine(), tags);
    CompletableFuture<Void> tagged =
        owner.invalidated(blocking ? Futures.run(batch) : batch.start());
    return beside == null ? tagged : Futures.all(List.of(tagged, beside.evictNow(keys, blocking)));
  }

  /** Notes them for the commit; with {@code always}, for a rollback too. */
  void evictAtEnd(TransactionBuffer tx, boolean always) {
    tags.forEach(tag -> tx.evictTag(tag, always));
    if (beside != null) {
      beside.evictAtEnd(tx, keys, always);
    }
  }
}
