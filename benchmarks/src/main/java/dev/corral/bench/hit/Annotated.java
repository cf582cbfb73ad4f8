package dev.corral.bench.hit;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.corral.CacheManager;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.CorralClient;
import dev.corral.bench.peer.Product;
import dev.corral.bench.peer.Setup;
import dev.corral.engine.Corral;
import dev.corral.spring.EnableCorral;
import dev.corral.testing.RedisServer;
import java.util.function.Function;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** A Spring application with {@code @Cacheable} methods, on Corral or on Caffeine. */
final class Annotated implements AutoCloseable {
  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();

  /** An argument that holds the key. */
  public record Item(Long id) {}

  static class Catalog {
    private final Function<Long, Product> loader;

    Catalog(Function<Long, Product> loader) {
      this.loader = loader;
    }

    @Cacheable("products")
    public Product find(Long id) {
      return loader.apply(id);
    }

    @Cacheable(cacheNames = "products", key = "#item.id")
    public Product findFor(Item item) {
      return loader.apply(item.id());
    }

    @Cacheable("products")
    public Product findIn(String region, Long id) {
      return loader.apply(id);
    }
  }

  @EnableCorral
  static class OnCorral {}

  @EnableCaching
  static class OnCaffeine {}

  Annotated(Contender contender, RedisServer redis, Function<Long, Product> loader) {
    context.registerBean(Catalog.class, () -> new Catalog(loader));
    if (contender == Contender.CORRAL) {
      context.registerBean(Corral.Builder.class, () -> CorralClient.builder(redis.url()));
      context.register(OnCorral.class);
      context.refresh();
      CorralClient.metered(context.getBean(CacheManager.class));
    } else {
      var manager = new CaffeineCacheManager();
      manager.setCaffeine(
          Caffeine.newBuilder().maximumSize(Setup.ROOMY).expireAfterWrite(Setup.TTL).recordStats());
      context.registerBean(CaffeineCacheManager.class, () -> manager);
      context.register(OnCaffeine.class);
      context.refresh();
    }
  }

  Catalog catalog() {
    return context.getBean(Catalog.class);
  }

  @Override
  public void close() {
    context.close();
  }
}
