package dev.corral.spring.internal.config;

import dev.corral.engine.spi.Engine;
import dev.corral.spring.internal.cache.Caches;
import dev.corral.spring.internal.cache.TypedCacheManager;
import dev.corral.spring.internal.policy.Policies;
import dev.corral.spring.internal.takeover.Takeover;
import dev.corral.spring.internal.value.ContextValues;
import java.util.Objects;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Corral's beans. */
@Configuration(proxyBeanMethods = false)
public class CorralConfiguration {

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Hooks corralHooks() {
    return new Hooks();
  }

  /** A child context shares its parent's. The {@link Hooks} close it, after all other beans. */
  @Bean(destroyMethod = "")
  @Conditional(NoTakeover.class)
  Takeover corralTakeover(
      ConfigurableApplicationContext context, Environment environment, Hooks hooks) {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    Settings settings = Settings.read(environment, beans);
    Policies policies = settings.policies(environment, beans);
    EngineStarter starter = new EngineStarter(beans, environment, settings);
    Engine engine = starter.start(policies.takesOver());
    ContextValues values = new ContextValues(context);
    engine.serveValues(values);
    Takeover takeover =
        new Takeover(
            beans,
            origin -> new Caches(engine, policies, hooks.transactions(), origin),
            values::tenants,
            new Takeover.Circumstances(
                settings.inProcess(beans), starter.namespaceCovers(), starter.lacksRedis()),
            reading -> {
              new ApplicationCode(beans).tell(reading);
              hooks.routing().tell(policies, beans);
            });
    hooks.closeLast(takeover::close);
    return takeover;
  }

  @Bean(destroyMethod = "")
  @Conditional(NoCaches.class)
  Caches corralCaches(Takeover takeover) {
    return takeover.caches();
  }

  @Bean(destroyMethod = "")
  @Conditional(NoCorralManager.class)
  dev.corral.CacheManager corralCacheManager(Caches caches) {
    return new TypedCacheManager(caches);
  }

  @Bean
  Startup corralStartup(
      ConfigurableListableBeanFactory beans,
      Environment environment,
      Hooks hooks,
      Takeover takeover) {
    return new Startup(beans, environment, hooks, takeover);
  }

  /** Matches if no bean of the type has been declared so far. */
  abstract static class NoBean implements ConfigurationCondition {
    private final Class<?> type;

    NoBean(Class<?> type) {
      this.type = type;
    }

    @Override
    public ConfigurationPhase getConfigurationPhase() {
      return ConfigurationPhase.REGISTER_BEAN;
    }

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      ListableBeanFactory beans = Objects.requireNonNull(context.getBeanFactory());
      return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length
          == 0;
    }
  }

  static final class NoCaches extends NoBean {
    NoCaches() {
      super(Caches.class);
    }
  }

  static final class NoCorralManager extends NoBean {
    NoCorralManager() {
      super(dev.corral.CacheManager.class);
    }
  }

  static final class NoTakeover extends NoBean {
    NoTakeover() {
      super(Takeover.class);
    }
  }
}
