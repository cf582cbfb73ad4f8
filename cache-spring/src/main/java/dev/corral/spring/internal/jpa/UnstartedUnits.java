package dev.corral.spring.internal.jpa;

import static org.hibernate.cfg.MultiTenancySettings.MULTI_TENANT_IDENTIFIER_RESOLVER;

import jakarta.persistence.EntityManagerFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.InfrastructureProxy;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;

/**
 * The factories that a context declares and that are not known to be up. It starts none and waits
 * for none, since a cache may be used by a bean that they need. Thread-safe.
 */
final class UnstartedUnits {
  private final Map<String, ConfigurableListableBeanFactory> owners = new ConcurrentHashMap<>();
  private volatile boolean seenResolver;

  UnstartedUnits(ConfigurableApplicationContext context) {
    for (BeanFactory each = context.getBeanFactory();
        each instanceof ConfigurableListableBeanFactory beans;
        each = beans.getParentBeanFactory()) {
      for (String name : beans.getBeanNamesForType(EntityManagerFactory.class, false, false)) {
        owners.putIfAbsent(name, beans);
      }
    }
    seenResolver =
        context
                .getEnvironment()
                .containsProperty("spring.jpa.properties." + MULTI_TENANT_IDENTIFIER_RESOLVER)
            || BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
                        context.getBeanFactory(),
                        CurrentTenantIdentifierResolver.class,
                        true,
                        false)
                    .length
                > 0;
  }

  boolean isEmpty() {
    return owners.isEmpty();
  }

  /** Whether any is left, and the application shows a tenant resolver that it may be given. */
  boolean mayHaveTenants() {
    return seenResolver && !isEmpty();
  }

  void started(String name) {
    owners.remove(name);
  }

  /** Reports those that have come up, apart from any that starts in the background. */
  void poll(BiConsumer<String, Object> up) {
    owners.forEach(
        (name, beans) -> {
          if (!beans.containsSingleton(name) || beans.isCurrentlyInCreation(name)) {
            return;
          }
          Map<String, ?> settings = settingsIfInBackground(name, beans);
          if (settings == null) {
            up.accept(name, beans.getBean(name));
            started(name);
          } else if (settings.containsKey(MULTI_TENANT_IDENTIFIER_RESOLVER)) {
            seenResolver = true;
          }
        });
  }

  private static @Nullable Map<String, ?> settingsIfInBackground(
      String name, ConfigurableListableBeanFactory beans) {
    if (beans.getSingleton(name) instanceof AbstractEntityManagerFactoryBean factory) {
      return factory.getBootstrapExecutor() == null ? null : factory.getJpaPropertyMap();
    }
    // A LocalSessionFactoryBean's stand-in, whose other methods wait for Hibernate.
    return beans.getBean(name) instanceof EntityManagerFactory factory
            && factory instanceof InfrastructureProxy
        ? factory.getProperties()
        : null;
  }
}
