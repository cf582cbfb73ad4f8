package dev.corral.engine.internal.support;

import dev.corral.monitor.CacheListener;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells users' listeners, and keeps what they throw from the cache. */
public final class Listeners {
  private static final Logger log = LoggerFactory.getLogger(Listeners.class);

  private final List<CacheListener> all = new CopyOnWriteArrayList<>();
  private final Set<Class<?>> reported = ConcurrentHashMap.newKeySet();

  public void add(CacheListener listener) {
    all.add(listener);
  }

  public boolean isEmpty() {
    return all.isEmpty();
  }

  public void tell(Consumer<CacheListener> event) {
    tell(all, event);
  }

  public <T> void tell(List<T> targets, Consumer<T> event) {
    for (T target : targets) {
      try {
        event.accept(target);
      } catch (RuntimeException e) {
        if (reported.add(target.getClass())) {
          log.warn("A cache listener threw. This is logged once for each class.", e);
        }
      }
    }
  }
}
