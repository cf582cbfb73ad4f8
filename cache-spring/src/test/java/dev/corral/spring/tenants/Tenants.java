package dev.corral.spring.tenants;

import java.util.function.Supplier;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;

/** A resolver on a plain thread local. Hibernate makes it by its name, so it is public. */
public class Tenants implements CurrentTenantIdentifierResolver<Object> {
  private static final ThreadLocal<Supplier<?>> CURRENT = ThreadLocal.withInitial(() -> () -> null);

  static Object current() {
    return CURRENT.get().get();
  }

  static <T> T as(Object tenant, Supplier<T> work) {
    return resolvedBy(() -> tenant, work);
  }

  static void run(Object tenant, Runnable work) {
    as(
        tenant,
        () -> {
          work.run();
          return null;
        });
  }

  static <T> T resolvedBy(Supplier<?> resolver, Supplier<T> work) {
    Supplier<?> before = CURRENT.get();
    CURRENT.set(resolver);
    try {
      return work.get();
    } finally {
      CURRENT.set(before);
    }
  }

  @Override
  public Object resolveCurrentTenantIdentifier() {
    return current();
  }

  @Override
  public boolean validateExistingCurrentSessions() {
    return false;
  }

  @Override
  public boolean isRoot(Object tenant) {
    return "root".equals(tenant);
  }
}
