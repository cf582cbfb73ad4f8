package dev.corral.shop;

import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.JpaRepository;

interface PurchaseRepository extends JpaRepository<Purchase, Long> {
  Page<Purchase> findByUserIdOrderByIdDesc(long userId, Pageable page);

  long countByUserId(long userId);
}
