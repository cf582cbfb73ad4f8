package dev.corral.engine.rig;

import dev.corral.Loader;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** A loader that has read its source, and returns only when it is told to. */
public final class Paused<V> implements Loader<Object, V> {
  private final Callable<V> result;
  private final CountDownLatch resumed = new CountDownLatch(1);
  private final AtomicInteger loads = new AtomicInteger();

  private Paused(Callable<V> result) {
    this.result = result;
  }

  public static <V> Paused<V> returning(V value) {
    return new Paused<>(() -> value);
  }

  public static <V> Paused<V> throwing(Exception failure) {
    return new Paused<>(
        () -> {
          throw failure;
        });
  }

  @Override
  public V load(Object key) throws Exception {
    loads.incrementAndGet();
    resumed.await();
    return result.call();
  }

  public int loads() {
    return loads.get();
  }

  public void awaitLoads(int count) {
    Rig.await().until(() -> loads() >= count);
  }

  public void resume() {
    resumed.countDown();
  }
}
