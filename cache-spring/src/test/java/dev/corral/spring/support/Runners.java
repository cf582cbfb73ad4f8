package dev.corral.spring.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.spring.internal.boot.CorralAutoConfiguration;
import java.util.Map;
import java.util.Objects;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;

/** Boot applications that have Corral's auto-configuration, and no other unless a test adds it. */
public final class Runners {
  private Runners() {}

  @Configuration(proxyBeanMethods = false)
  @EnableCaching
  static class Caching {}

  public static ApplicationContextRunner withoutCaching() {
    return new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(CorralAutoConfiguration.class));
  }

  public static ApplicationContextRunner application() {
    return withoutCaching().withUserConfiguration(Caching.class);
  }

  /** One of Boot's auto-configurations, under its name in Boot 4 or in Boot 3. */
  public static AutoConfigurations boot(String four, String three) {
    String name = "org.springframework.boot." + four;
    return AutoConfigurations.of(
        ClassUtils.resolveClassName(
            ClassUtils.isPresent(name, null)
                ? name
                : "org.springframework.boot.autoconfigure." + three,
            null));
  }

  /** The settings in force for a cache. */
  public static Map<String, String> policy(ApplicationContext context, String cache) {
    return context.getBean(CacheManager.class).monitor().caches().stream()
        .map(Cache::spec)
        .filter(spec -> spec.name().equals(cache))
        .findAny()
        .orElseThrow()
        .describe();
  }

  /** Asserts that start-up stops with a message that has all the words. */
  public static void assertRefused(ApplicationContextRunner runner, String... words) {
    runner.run(
        context ->
            assertThat(
                    NestedExceptionUtils.getMostSpecificCause(
                        Objects.requireNonNull(context.getStartupFailure(), "It started")))
                .hasMessageContainingAll(words));
  }
}
