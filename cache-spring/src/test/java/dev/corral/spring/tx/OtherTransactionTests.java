package dev.corral.spring.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.spring.support.Fleet;
import dev.corral.spring.support.Source;
import io.r2dbc.h2.H2ConnectionFactory;
import io.r2dbc.spi.ConnectionFactory;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reactive transactions, savepoints, and commits whose outcome is unknown. */
class OtherTransactionTests {
  @RegisterExtension static final Fleet fleet = new Fleet();

  @CacheConfig(cacheNames = "users")
  static class Users {
    @Autowired Source source;

    @Cacheable
    public Mono<String> find(long id) {
      return Mono.fromCallable(() -> source.read(id));
    }

    @CacheEvict(key = "#id")
    public Mono<Void> rename(long id, String name) {
      return Mono.fromRunnable(() -> source.write(id, name));
    }

    @CachePut(key = "#id")
    public String save(long id, String name) {
      return name;
    }

    @CachePut(key = "#id")
    public String saveBy(long id, Supplier<String> work) {
      return work.get();
    }

    @CacheEvict(key = "#id")
    public CompletableFuture<Void> renameLater(long id, CompletableFuture<Void> work) {
      return work;
    }
  }

  static class Reactive {
    @Bean
    R2dbcTransactionManager transactionManager() {
      ConnectionFactory database = H2ConnectionFactory.inMemory(UUID.randomUUID().toString());
      return new R2dbcTransactionManager(database);
    }
  }

  static class Jdbc extends DataSourceTransactionManager {
    private static final long serialVersionUID = 1;
    boolean loseCommits;

    Jdbc() {
      super(new DriverManagerDataSource("jdbc:h2:mem:"));
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
      super.doCommit(status);
      if (loseCommits) {
        throw new TransactionSystemException("The reply was lost");
      }
    }
  }

  private ApplicationContext context;
  private Users users;
  private Cache<Long, String> cache;

  private void start(Class<?> manager) {
    context = fleet.node(Users.class, manager);
    users = context.getBean(Users.class);
    cache =
        context.getBean(CacheManager.class).cache(CacheSpec.of("users", Long.class, String.class));
    fleet.source().write(1L, "old").write(2L, "old");
    users.find(1).block();
  }

  private TransactionalOperator reactive() {
    return TransactionalOperator.create(context.getBean(ReactiveTransactionManager.class));
  }

  private Mono<String> cached(long id) {
    return Mono.fromFuture(() -> cache.async().getIfPresent(id)).defaultIfEmpty("nothing");
  }

  @Test
  void aReactiveTransactionEvictsAndStoresAtItsCommit() {
    start(Reactive.class);
    Flux<String> seen =
        users
            .rename(1, "new")
            .thenMany(Flux.concat(users.find(1), cached(1), users.find(2), cached(2)));

    assertThat(reactive().transactional(seen).collectList().block())
        .containsExactly("new", "old", "old", "nothing");
    assertThat(Flux.concat(cached(1), cached(2)).collectList().block())
        .containsExactly("nothing", "old");
  }

  @Test
  void aReactiveRollbackChangesNothing() {
    start(Reactive.class);
    Mono<Object> work =
        users
            .rename(1, "new")
            .then(users.find(2))
            .then(Mono.error(new IllegalStateException("undo")));

    assertThatThrownBy(() -> reactive().transactional(work).block()).hasMessage("undo");
    assertThat(Flux.concat(cached(1), cached(2)).collectList().block())
        .containsExactly("old", "nothing");
  }

  @Test
  void aPutThatASavepointUndidIsNotStored() {
    start(Jdbc.class);
    TransactionTemplate outer = new TransactionTemplate(context.getBean(Jdbc.class));
    TransactionTemplate nested = new TransactionTemplate(context.getBean(Jdbc.class));
    nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
    outer.executeWithoutResult(
        status -> {
          nested.executeWithoutResult(
              savepoint -> {
                users.save(1, "undone");
                savepoint.setRollbackOnly();
              });
          users.saveBy(
              3,
              () ->
                  nested.execute(
                      savepoint -> {
                        savepoint.setRollbackOnly();
                        return "undone";
                      }));
          users.save(2, "kept");
        });

    assertThat(Flux.concat(cached(1), cached(2), cached(3)).collectList().block())
        .containsExactly("nothing", "kept", "nothing");
  }

  @Test
  void aCommitInDoubtEvictsInsteadOfPutting() {
    start(Jdbc.class);
    context.getBean(Jdbc.class).loseCommits = true;

    assertThatThrownBy(
            () ->
                new TransactionTemplate(context.getBean(Jdbc.class))
                    .execute(status -> users.save(1, "maybe")))
        .isInstanceOf(TransactionSystemException.class);
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFutureThatOutlivesItsTransactionStillEvicts(boolean commit) {
    start(Jdbc.class);
    CompletableFuture<Void> work = new CompletableFuture<>();
    CompletableFuture<Void> renamed =
        new TransactionTemplate(context.getBean(Jdbc.class))
            .execute(
                status -> {
                  if (!commit) {
                    status.setRollbackOnly();
                  }
                  return users.renameLater(1, work);
                });
    work.complete(null);
    renamed.join();

    assertThat(cache.getIfPresent(1L)).isNull();
  }
}
