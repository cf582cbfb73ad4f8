package dev.corral.spring;

import static dev.corral.spring.support.Runners.application;
import static dev.corral.spring.support.Runners.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.CacheSpec;
import dev.corral.spring.support.Log;
import dev.corral.spring.support.Runners;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;

class MistakeTests {
  @RegisterExtension final Log log = new Log();

  static class Misspelt {
    @Cacheable(cacheNames = "a", key = "{#idd, #page}")
    public void find(long id, int page) {}
  }

  static class MisspeltUnless {
    @Cacheable(cacheNames = "a", unless = "#results == null")
    public void find(long id) {}
  }

  static class UnquotedTag {
    @EvictTags("products")
    public void update() {}
  }

  static class Unnamed {
    @Cacheable
    public void find() {}
  }

  static class Disagreeing {
    @Cacheable("a#1m")
    public void first() {}

    @Cacheable("a")
    @CachePolicy(ttl = "2m")
    public void second(long id) {}
  }

  static class Unitless {
    @Cacheable("a#3600")
    public void find() {}
  }

  static class BulkList {
    @CacheableAll("a")
    public List<String> findAll(List<Long> ids) {
      return List.of();
    }
  }

  static class BulkWithoutKeys {
    @CacheEvictAll("a")
    public void deleteAll(long id) {}
  }

  static class ListBehindAFilter {
    @Bean
    static CacheSpec<Long, String> spec() {
      return CacheSpec.of("a", Long.class, String.class).bloomFilter(10, Stream::empty);
    }

    @Cacheable("a")
    public void findAll() {}
  }

  @Test
  void annotationsThatCannotWorkStopStartUp() {
    assertRefused(
        application().withBean(Misspelt.class), "Misspelt.find", "#idd", "Correct the name");
    assertRefused(
        application().withBean(UnquotedTag.class), "UnquotedTag.update", "\"'products'\"");
    assertRefused(application().withBean(Unnamed.class), "Unnamed.find", "@CacheConfig");
    assertRefused(application().withBean(Disagreeing.class), "a#1m", "Disagreeing.second", "ttl");
    assertRefused(application().withBean(Unitless.class), "a#3600", "3600s");
    assertRefused(application().withBean(BulkList.class), "BulkList.findAll", "Return a Map");
    assertRefused(
        application().withBean(BulkWithoutKeys.class),
        "BulkWithoutKeys.deleteAll",
        "exactly one Collection");
    assertRefused(
        application().withBean(ListBehindAFilter.class),
        "ListBehindAFilter.findAll",
        "Bloom filter");
  }

  @Test
  void corralsAnnotationsAreNotIgnoredUnderAnotherManager() {
    assertRefused(
        application().withBean(BulkList.class).withBean("mine", ConcurrentMapCacheManager.class),
        "BulkList.findAll",
        "mine");
  }

  @Test
  void aMisspeltVariableThatIsNoKeyIsOnlyReported() {
    application().withBean(MisspeltUnless.class).run(context -> assertThat(context).hasNotFailed());

    assertThat(log.text()).contains("MisspeltUnless.find", "#results");
  }

  @Test
  void aMissingEnableCachingIsReported() {
    Runners.withoutCaching()
        .withBean(MisspeltUnless.class)
        .run(context -> assertThat(context).hasNotFailed());

    assertThat(log.text())
        .contains(
            "MisspeltUnless.find has cache annotations, but nothing is cached. Add @EnableCaching");
  }

  @Test
  void aClassCompiledWithoutParameterNamesStopsStartUp(@TempDir Path folder) throws Exception {
    Path source =
        Files.writeString(
            folder.resolve("Orders.java"),
            """
            public class Orders {
              @org.springframework.cache.annotation.Cacheable(cacheNames = "a", key = "{#user, #page}")
              public String find(long user, int page) { return ""; }
            }
            """);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-nowarn", source.toString()))
        .isZero();

    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      assertRefused(
          application().withClassLoader(loader).withBean(loader.loadClass("Orders")),
          "Orders.find",
          "-parameters");
    }
  }
}
