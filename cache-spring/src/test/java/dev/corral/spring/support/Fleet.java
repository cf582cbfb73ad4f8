package dev.corral.spring.support;

import dev.corral.TestClock;
import dev.corral.spring.internal.boot.CorralAutoConfiguration;
import dev.corral.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;

/** Starts applications on one Redis and one {@link Source}, both fresh for each test. */
public final class Fleet implements BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  private final List<ConfigurableApplicationContext> nodes = new ArrayList<>();
  private RedisServer redis;
  private Source source;
  private TestClock clock;

  @Configuration(proxyBeanMethods = false)
  @EnableCaching
  @ImportAutoConfiguration(CorralAutoConfiguration.class)
  static class Base {}

  /** Starts a node on Redis. Each part is a bean class or a property. */
  public ConfigurableApplicationContext node(Object... parts) {
    return start(
        Stream.concat(
                Stream.of("corral.redis.url=" + redis().url(), "spring.application.name=test"),
                Stream.of(parts))
            .toList());
  }

  /** Starts a node without Redis, whose time moves with {@link #clock()}. */
  public ConfigurableApplicationContext inProcess(Object... parts) {
    return start(List.of(parts));
  }

  public RedisServer redis() {
    if (redis == null) {
      redis = RedisServer.start();
    }
    return redis;
  }

  public Source source() {
    return source;
  }

  public TestClock clock() {
    return clock;
  }

  public List<String> leases() {
    return redis().list("KEYS", "*lease*");
  }

  private ConfigurableApplicationContext start(List<Object> parts) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    context.registerBean(Source.class, () -> source);
    context.registerBean(TestClock.class, () -> clock);
    // Generous, so that a busy machine is not taken for an outage.
    TestPropertyValues.of("corral.allow-packages=dev.corral.spring", "corral.redis-timeout=5s")
        .applyTo(context);
    context.register(Base.class);
    for (Object part : parts) {
      if (part instanceof Class<?> type) {
        context.register(type);
      } else {
        TestPropertyValues.of((String) part).applyTo(context);
      }
    }

    context.refresh();
    nodes.add(context);
    return context;
  }

  @Override
  public void beforeEach(ExtensionContext test) {
    source = new Source();
    clock = new TestClock();
  }

  @Override
  public void afterEach(ExtensionContext test) {
    source.open();
    nodes.forEach(ConfigurableApplicationContext::close);
    nodes.clear();
    if (redis != null) {
      redis.call("FLUSHALL");
    }
  }

  @Override
  public void afterAll(ExtensionContext test) {
    if (redis != null) {
      redis.close();
      redis = null;
    }
  }
}
