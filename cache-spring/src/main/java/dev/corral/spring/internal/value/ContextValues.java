package dev.corral.spring.internal.value;

import dev.corral.engine.spi.Handle;
import dev.corral.engine.spi.ValueHost;
import dev.corral.spring.CacheScope;
import dev.corral.spring.internal.cache.Caches;
import dev.corral.spring.internal.jpa.JpaValues;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * An application context as the host of its caches' values: its beans, projections and entities.
 */
public final class ContextValues implements ValueHost {
  private static final ValueHost ABSENT = new ValueHost() {};

  private final SingletonBeans singletons;
  private final ValueHost projections;
  private final ValueHost jpa;

  public ContextValues(ConfigurableApplicationContext context) {
    singletons = new SingletonBeans(context.getBeanFactory());
    projections =
        has("org.springframework.data.projection.TargetAware")
            ? new Projections(context.getBeanFactory())
            : ABSENT;
    jpa =
        has("org.hibernate.Session") && has("org.springframework.orm.jpa.EntityManagerHolder")
            ? new JpaValues(context)
            : ABSENT;
  }

  /** What keeps callers apart where the application declares no scope: its entities' tenants. */
  public CacheScope tenants(Caches caches) {
    return jpa instanceof JpaValues entities
        ? entities.tenants(name -> caches.named(name).as(Object.class))
        : cache -> null;
  }

  private static boolean has(String type) {
    return ClassUtils.isPresent(type, ContextValues.class.getClassLoader());
  }

  @Override
  public boolean knows(Class<?> type) {
    return projections.knows(type) || jpa.knows(type);
  }

  @Override
  public @Nullable Handle describe(Object value) {
    return (projections.knows(value.getClass()) ? projections : jpa).describe(value);
  }

  @Override
  public Object revive(Handle handle) {
    return (handle.kind().equals(Projections.KIND) ? projections : jpa).revive(handle);
  }

  @Override
  public void wake(Object revived) {
    jpa.wake(revived);
  }

  @Override
  public boolean isService(Object value) {
    return singletons.contains(value);
  }

  @Override
  public void review(Contents value) {
    jpa.review(value);
  }

  @Override
  public Consumer<Contents> reviewAtCommit(Contents value) {
    return jpa.reviewAtCommit(value);
  }
}
