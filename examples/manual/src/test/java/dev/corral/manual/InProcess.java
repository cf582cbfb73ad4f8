package dev.corral.manual;

import dev.corral.CacheManager;
import dev.corral.TestClock;
import dev.corral.engine.Corral;
import org.junit.jupiter.api.AfterEach;

/** A database, and a manager without Redis whose time stands still. */
abstract class InProcess {
  final Repository repository = new Repository();
  final TestClock clock = new TestClock();
  final CacheManager caches = Corral.builder().clock(clock).build();

  @AfterEach
  void closeTheManager() {
    repository.resume();
    caches.close();
  }

  /** How many queries the action causes. */
  int queriesOf(Runnable action) {
    int before = repository.queries();
    action.run();
    return repository.queries() - before;
  }
}
