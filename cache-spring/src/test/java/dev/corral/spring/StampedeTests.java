package dev.corral.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.corral.spring.support.Callers;
import dev.corral.spring.support.Fleet;
import dev.corral.spring.support.Source;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.expression.EvaluationException;

class StampedeTests {
  @RegisterExtension static final Fleet fleet = new Fleet();

  static class Users {
    @Autowired Source source;
    @Autowired ObjectProvider<Users> self;

    @Cacheable(cacheNames = "users", unless = "#result == null")
    public String find(long id) {
      return source.read(id);
    }

    @Cacheable({"a", "b"})
    public String forwards(long id) {
      return source.read(id);
    }

    @Cacheable({"b", "a"})
    public String backwards(long id) {
      return source.read(id);
    }

    @Cacheable("users")
    public String checked(long id) throws IOException {
      throw new IOException(source.read(id));
    }

    @Cacheable(cacheNames = "users", key = "#id")
    public String recursive(long id, int depth) {
      return depth == 0 ? source.read(id) : self.getObject().recursive(id, depth - 1);
    }

    @Cacheable(cacheNames = "users", unless = "#result.noSuchProperty")
    public String badUnless(long id) {
      return source.read(id);
    }

    @CacheEvict({"users", "a", "b"})
    public void update(long id) {}

    @CachePut(cacheNames = "users", key = "#id")
    public String save(long id, String name) {
      return name;
    }
  }

  private List<Users> nodes;
  private Source source;

  @BeforeEach
  void start() {
    nodes =
        List.of(
            fleet.node(Users.class).getBean(Users.class),
            fleet.node(Users.class).getBean(Users.class));
    source = fleet.source();
  }

  @Test
  void plainCacheableLoadsOnceAcrossNodes() {
    source.write(1L, "ann").hold();
    Callers<String> callers = Callers.start(40, i -> nodes.get(i % 2).find(1)).awaitWaiting();
    source.open();

    assertThat(callers.results()).containsOnly("ann");
    assertThat(source.reads()).isOne();
    assertThat(fleet.leases()).isEmpty();
  }

  @Test
  void anEvictionOnAnotherNodeBeatsARunningLoad() {
    source.write(1L, "old").hold();
    Callers<String> slow =
        Callers.start(2, i -> i == 0 ? nodes.get(0).find(1) : nodes.get(0).forwards(1));
    source.awaitReads(2);
    source.write(1L, "new");
    nodes.get(1).update(1);
    source.open();

    assertThat(slow.results()).containsOnly("old");
    assertThat(nodes.get(1).find(1)).isEqualTo("new");
    assertThat(nodes.get(1).forwards(1)).isEqualTo("new");
  }

  @Test
  void aPutBeatsARunningLoad() {
    source.write(1L, "old").hold();
    Callers<String> slow = Callers.one(() -> nodes.get(0).find(1));
    source.awaitReads(1);
    nodes.get(0).save(1, "new");
    source.open();
    slow.result();

    assertThat(nodes).allSatisfy(node -> assertThat(node.find(1)).isEqualTo("new"));
  }

  @Test
  void aFailureIsSharedOnceAndFreesTheLease() {
    RuntimeException failure = new IllegalStateException("down");
    source.write(1L, "ann").hold();
    source.failWith(failure);
    Callers<String> callers = Callers.start(20, i -> nodes.get(0).find(1)).awaitWaiting();
    source.open();

    assertThat(callers.failures()).containsOnly(failure);
    assertThat(source.reads()).isOne();
    await().atMost(Duration.ofSeconds(2)).until(fleet::leases, List::isEmpty);
    source.failWith(null);
    assertThat(nodes.get(1).find(1)).isEqualTo("ann");
  }

  @Test
  void waitersGetTheCheckedExceptionThatTheMethodDeclares() {
    source.hold();
    Callers<Throwable> callers =
        Callers.start(
                5,
                i -> org.assertj.core.api.Assertions.catchThrowable(() -> nodes.get(0).checked(1)))
            .awaitWaiting();
    source.open();

    assertThat(callers.results()).hasOnlyElementsOfType(IOException.class);
    assertThat(source.reads()).isOne();
  }

  @Test
  void anInterruptedLeaderHandsOver() {
    source.write(1L, "ann").hold();
    CompletableFuture<Thread> leader = new CompletableFuture<>();
    Callers<String> interrupted =
        Callers.one(
            () -> {
              leader.complete(Thread.currentThread());
              return nodes.get(0).find(1);
            });
    source.awaitReads(1);
    Callers<String> waiters = Callers.start(5, i -> nodes.get(0).find(1)).awaitWaiting();
    leader.join().interrupt();
    assertThat(interrupted.failures()).doesNotContainNull();
    source.open();

    assertThat(waiters.results()).containsOnly("ann");
    assertThat(source.reads()).isEqualTo(2);
  }

  @Test
  void afterAVetoTheWaitersLoadTogether() {
    CountDownLatch leader = source.hold();
    Callers<String> callers = Callers.start(10, i -> nodes.get(i % 2).find(1)).awaitWaiting();
    source.hold();
    leader.countDown();

    // All are in the method at once, which a queue could never be.
    source.awaitReads(10);
    source.open();
    assertThat(callers.results()).containsOnlyNulls();
  }

  @Test
  void anExpressionThatThrowsFreesTheLease() {
    source.write(1L, "ann");

    assertThatThrownBy(() -> nodes.get(0).badUnless(1)).isInstanceOf(EvaluationException.class);
    await().atMost(Duration.ofSeconds(2)).until(fleet::leases, List::isEmpty);
  }

  @Test
  void namesInOppositeOrdersDoNotDeadlock() {
    source.write(1L, "ann").hold();
    Callers<String> callers =
        Callers.start(
                20, i -> i % 4 < 2 ? nodes.get(i % 2).forwards(1) : nodes.get(i % 2).backwards(1))
            .awaitWaiting();
    source.open();

    assertThat(callers.results()).containsOnly("ann");
    assertThat(source.reads()).isLessThanOrEqualTo(2);
  }

  @Test
  void aMethodThatReentersItsKeyDoesNotWaitForItself() {
    source.write(1L, "ann");

    assertThat(Callers.one(() -> nodes.get(0).recursive(1, 3)).result()).isEqualTo("ann");
  }

  @Test
  void callsGoOnWhileRedisIsDown() {
    source.write(1L, "ann");
    fleet.redis().kill();
    try {
      assertThat(nodes.get(0).find(1)).isEqualTo("ann");
      nodes.get(0).update(1);
      assertThat(nodes.get(0).save(1, "bob")).isEqualTo("bob");
    } finally {
      fleet.redis().restart();
    }
  }
}
