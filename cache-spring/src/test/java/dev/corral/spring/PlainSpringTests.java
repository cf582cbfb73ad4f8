package dev.corral.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.CacheManager;
import dev.corral.engine.Corral;
import dev.corral.spring.support.Callers;
import dev.corral.spring.support.Runners;
import dev.corral.testing.RedisServer;
import io.lettuce.core.RedisURI;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;

class PlainSpringTests {

  record Product(long id) {}

  static class Products {
    private final AtomicInteger calls = new AtomicInteger();

    @Cacheable("products")
    public Object find(long id) {
      return new Product(calls.incrementAndGet());
    }
  }

  @Configuration
  @EnableCorral
  static class CacheConfiguration {
    @Bean
    Corral.Builder corral(@Value("${redis.url}") String url) {
      return Corral.builder().redis(url).namespace("shop");
    }
  }

  /** Runs in a class loader that has only the required dependencies, less Lettuce. */
  @EnableCorral
  @Import(Products.class)
  public static class Bare implements Supplier<Boolean> {
    @Override
    public Boolean get() {
      try (var context = new AnnotationConfigApplicationContext(Bare.class)) {
        Products products = context.getBean(Products.class);
        return products.find(1).equals(products.find(1));
      }
    }
  }

  private final ApplicationContextRunner runner =
      new ApplicationContextRunner().withBean(Products.class);

  @Test
  void aBuilderBeanHasTheManagersSettings() {
    try (RedisServer redis = RedisServer.start()) {
      ApplicationContextRunner node =
          runner
              .withUserConfiguration(CacheConfiguration.class)
              .withPropertyValues("redis.url=" + redis.url());
      node.run(context -> context.getBean(Products.class).find(1));

      assertThat(redis.list("KEYS", "shop:products:{1}")).hasSize(1);
      Runners.assertRefused(
          node.withPropertyValues("corral.namespace=other"), "corral.namespace", "Corral.Builder");
    }
  }

  @Test
  void aManagerThatTheApplicationBuiltIsUsed() {
    new ApplicationContextRunner()
        .withUserConfiguration(Bare.class)
        .withBean(
            "own",
            CacheManager.class,
            () -> Corral.builder().allowPackages("dev.corral.spring").build())
        .run(
            context -> {
              context.getBean(Products.class).find(1);
              assertThat(context.getBean(CacheManager.class).monitor().caches())
                  .extracting(cache -> cache.stats().loads())
                  .containsExactly(1L);
            });
  }

  @Test
  void itRunsWithoutBootLettuceReactorSpringDataOrTransactions() throws Exception {
    Pattern optional =
        Pattern.compile(
            "spring-(boot|tx|data|security|orm|jdbc|r2dbc|aspects)|lettuce|netty|reactor|reactive-streams|jedis|hibernate");
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!optional.matcher(Path.of(entry).getFileName().toString()).find()) {
        path.add(Path.of(entry).toUri().toURL());
      }
    }
    try (URLClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Supplier<?> bare =
          (Supplier<?>) loader.loadClass(Bare.class.getName()).getConstructor().newInstance();
      Supplier<Object> run =
          () -> {
            Thread.currentThread().setContextClassLoader(loader);
            return bare.get();
          };

      assertThat(ClassUtils.isPresent(RedisURI.class.getName(), loader)).isFalse();
      assertThat(Callers.one(run).result()).isEqualTo(true);
    }
  }
}
