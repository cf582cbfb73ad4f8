package dev.corral.shop;

import dev.corral.spring.CachePolicy;
import dev.corral.spring.EvictTags;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Orders. One tag a user covers all of that user's pages and their count. */
@Service
public class Orders {
  private final PurchaseRepository purchases;

  Orders(PurchaseRepository purchases) {
    this.purchases = purchases;
  }

  @Cacheable("orderPages")
  @CachePolicy(tags = "'user:' + #userId")
  public Page<Purchase> page(long userId, Pageable page) {
    return purchases.findByUserIdOrderByIdDesc(userId, page);
  }

  @Cacheable("orderCounts")
  @CachePolicy(tags = "'user:' + #userId")
  public long count(long userId) {
    return purchases.countByUserId(userId);
  }

  @Transactional
  @EvictTags("'user:' + #userId")
  public Purchase place(long userId, long productId) {
    return purchases.save(new Purchase(userId, productId));
  }
}
