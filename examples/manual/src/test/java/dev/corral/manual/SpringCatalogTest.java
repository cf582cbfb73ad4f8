package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.TestClock;
import dev.corral.spring.CachePolicy;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The Spring example of docs/testing.md. */
@SpringBootTest(properties = "corral.redis.enabled=false")
class SpringCatalogTest {
  @TestConfiguration
  static class StoppedTime {
    @Bean
    TestClock clock() {
      return new TestClock();
    }
  }

  @Autowired TestClock clock;
  @Autowired CacheManager caches; // Spring's
  @Autowired ProductService service;
  @Autowired Repository repository;

  @BeforeEach
  void emptyTheCaches() {
    caches.getCacheNames().forEach(name -> caches.getCache(name).clear());
  }

  @Test
  void reloadsAfterTheTtl() {
    service.find(42);
    repository.save(new Product(42, "Kettle"));
    assertThat(service.find(42).name()).isEqualTo("Product 42");

    clock.advance(Duration.ofMinutes(30));
    assertThat(service.find(42).name()).isEqualTo("Kettle");
  }

  static class ProductService {
    @Autowired Repository repository;

    @Cacheable("products")
    @CachePolicy(ttl = "30m")
    public Product find(long id) {
      return repository.find(id);
    }
  }

  @SpringBootConfiguration
  @EnableAutoConfiguration
  @EnableCaching
  @Import({ProductService.class, Repository.class})
  static class Application {}
}
