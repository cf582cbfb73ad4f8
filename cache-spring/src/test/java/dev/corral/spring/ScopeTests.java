package dev.corral.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.spring.support.Fleet;
import dev.corral.spring.support.Source;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;

class ScopeTests {
  @RegisterExtension static final Fleet fleet = new Fleet();
  static final ThreadLocal<String> TENANT = new ThreadLocal<>();

  static class Settings {
    @Autowired Source source;

    @Bean
    static CacheScope tenantScope() {
      return CacheScope.of(TENANT, "countries");
    }

    @Cacheable("settings")
    public String setting(String name) {
      return source.read(TENANT.get());
    }

    @Cacheable("settings")
    public CompletableFuture<String> settingLater(String name) {
      return completedFuture(source.read(TENANT.get()));
    }

    @Cacheable("countries")
    public String country(String code) {
      return source.read(TENANT.get());
    }

    @CacheEvict(cacheNames = "settings", allEntries = true)
    public CompletableFuture<Void> clear(CompletableFuture<Void> work) {
      return work;
    }
  }

  private static <T> T as(String tenant, Supplier<T> call) {
    TENANT.set(tenant);
    try {
      return call.get();
    } finally {
      TENANT.remove();
    }
  }

  @BeforeEach
  void writeRows() {
    fleet.source().write("acme", "red").write("globex", "blue");
  }

  @Test
  void tenantsHaveTheirOwnEntriesExceptInGlobalCaches() {
    Settings settings = fleet.node(Settings.class).getBean(Settings.class);

    assertThat(as("acme", () -> settings.setting("colour"))).isEqualTo("red");
    assertThat(as("globex", () -> settings.settingLater("colour")).join()).isEqualTo("blue");
    assertThat(as("globex", () -> settings.setting("colour"))).isEqualTo("blue");
    assertThat(as("acme", () -> settings.country("fr")))
        .isEqualTo(as("globex", () -> settings.country("fr")));
    assertThat(fleet.source().reads()).isEqualTo(3);
  }

  @Test
  void aClearSparesOtherTenantsEvenIfItEndsOnTheirThread() {
    Settings settings = fleet.node(Settings.class).getBean(Settings.class);
    Stream.of("acme", "globex").forEach(tenant -> as(tenant, () -> settings.setting("colour")));
    fleet.source().write("acme", "new").write("globex", "new");
    CompletableFuture<Void> work = new CompletableFuture<>();
    CompletableFuture<Void> cleared = as("acme", () -> settings.clear(work));
    as("globex", () -> work.complete(null));
    cleared.join();

    assertThat(as("acme", () -> settings.setting("colour"))).isEqualTo("new");
    assertThat(as("globex", () -> settings.setting("colour"))).isEqualTo("blue");
  }

  @Test
  void aTypedCacheSharesEachTenantsEntries() {
    var context = fleet.node(Settings.class);
    Settings settings = context.getBean(Settings.class);
    Cache<String, String> typed =
        context
            .getBean(CacheManager.class)
            .cache(CacheSpec.of("settings", String.class, String.class));
    as("acme", () -> settings.setting("colour"));

    assertThat(as("acme", () -> typed.getIfPresent("colour"))).isEqualTo("red");
    assertThat(
            as("globex", () -> typed.async().get("colour", key -> completedFuture(TENANT.get())))
                .join())
        .isEqualTo("globex");
    assertThat(as("globex", () -> settings.setting("colour"))).isEqualTo("globex");
  }
}
