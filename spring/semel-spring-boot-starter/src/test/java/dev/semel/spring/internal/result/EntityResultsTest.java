package dev.semel.spring.internal.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonManagedReference;
import dev.semel.ResultUnavailableException;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.tx.TransactionalTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PersistenceContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;

/** Transactional methods that return what Hibernate manages. */
class EntityResultsTest {
    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT = Contexts.start(
            Contexts.withJdbc("Jackson"),
            List.of("spring.datasource.url=" + Contexts.newH2()),
            Jpa.class,
            Invoices.class);

    private final Invoices invoices = CONTEXT.getBean(Invoices.class);
    private final String key = Runs.newKey();

    @Entity(name = "Article")
    @JsonIgnoreProperties("hibernateLazyInitializer")
    public static class Article {
        @Id
        @GeneratedValue
        private Long id;

        private String name = "tea";

        public Long getId() {
            return id;
        }

        public String getName() {
            return name;
        }
    }

    @Entity(name = "Invoice")
    public static class Invoice {
        @Id
        @GeneratedValue
        public Long id;

        public Instant issued = Instant.parse("2026-01-02T03:04:05.123456789Z");

        @JsonManagedReference
        @OneToMany(mappedBy = "invoice", cascade = CascadeType.ALL)
        public Set<Item> items = new HashSet<>();
    }

    @Entity(name = "Item")
    public static class Item {
        @Id
        @GeneratedValue
        public Long id;

        @JsonBackReference
        @ManyToOne
        public Invoice invoice;

        @ManyToOne(fetch = FetchType.LAZY)
        public Article article;

        @JsonIgnore
        public int discount;
    }

    @Entity(name = "Ledger")
    public static class Ledger {
        @Id
        @GeneratedValue
        public Long id;

        @JsonIgnore
        @ElementCollection
        public List<String> history = new ArrayList<>(List.of("opened"));
    }

    static class Jpa {
        @Bean
        static LocalContainerEntityManagerFactoryBean entities(DataSource dataSource) {
            LocalContainerEntityManagerFactoryBean factory = TransactionalTest.WithJpa.entities(dataSource);
            factory.setManagedTypes(PersistenceManagedTypes.of(
                    Article.class.getName(), Invoice.class.getName(), Item.class.getName(), Ledger.class.getName()));
            factory.getJpaPropertyMap().put("hibernate.hbm2ddl.auto", "create");
            return factory;
        }

        @Bean
        PlatformTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    @Transactional
    static class Invoices {
        @PersistenceContext
        EntityManager entities;

        <T> T save(T entity) {
            entities.persist(entity);
            return entity;
        }

        @Idempotent(name = "issue", key = "#key", caller = "'ann'")
        Invoice issue(String key, long article, int items, int discount) {
            Runs.count(key);
            Invoice invoice = new Invoice();
            for (int i = 0; i < items; i++) {
                Item item = new Item();
                item.invoice = invoice;
                item.article = entities.getReference(Article.class, article);
                item.discount = discount;
                invoice.items.add(item);
            }
            return save(invoice);
        }

        @Idempotent(name = "find", key = "#key", caller = "'ann'")
        Ledger find(String key, long id) {
            return entities.find(Ledger.class, id);
        }
    }

    @Test
    void replaysAnEntityWithASetOfChildrenAndAReferenceThatWasLoaded() {
        long article = invoices.save(new Article()).getId();
        Invoice first = invoices.issue(key, article, 20, 0);

        Invoice replay = invoices.issue(key, article, 20, 0);

        assertThat(replay).extracting("id", "issued").containsExactly(first.id, first.issued);
        assertThat(replay.items).hasSize(20).allMatch(item -> item.article.getId() == article);
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void withholdsAnEntityWhoseChildWouldLackAField() {
        long article = invoices.save(new Article()).getId();
        invoices.issue(key, article, 1, 5);

        assertThatThrownBy(() -> invoices.issue(key, article, 1, 5)).isInstanceOf(ResultUnavailableException.class);
    }

    @Test
    void doesNotLoadALazyCollectionThatTheMapperIgnores() {
        long id = invoices.save(new Ledger()).id;

        assertThat(Hibernate.isInitialized(invoices.find(key, id).history)).isFalse();
        assertThatThrownBy(() -> invoices.find(key, id)).isInstanceOf(ResultUnavailableException.class);
    }
}
