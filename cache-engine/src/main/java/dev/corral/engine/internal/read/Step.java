package dev.corral.engine.internal.read;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where an attempt to read a key has led. */
sealed interface Step permits Step.Done, Step.Wait, Load {

  /** The caller's value. */
  record Done(@Nullable Object value) implements Step {}

  /** Somebody else has to finish first. The caller holds nothing meanwhile. */
  record Wait(CompletableFuture<?> over, Supplier<CompletableFuture<Step>> next) implements Step {}
}
