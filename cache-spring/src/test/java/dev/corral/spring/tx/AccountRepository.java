package dev.corral.spring.tx;

import dev.corral.spring.CachePolicy;
import java.util.Optional;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.JpaRepository;

public interface AccountRepository extends JpaRepository<Account, Long> {

  @Cacheable("accountsByName")
  @CachePolicy(ttl = "5m")
  Optional<Account> findOneByName(String name);

  @Override
  @Cacheable("accountPages")
  Page<Account> findAll(Pageable page);
}
