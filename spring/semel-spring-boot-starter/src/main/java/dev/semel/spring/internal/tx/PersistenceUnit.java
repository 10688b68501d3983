package dev.semel.spring.internal.tx;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.dao.support.DataAccessUtils;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.DefaultJpaDialect;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * A Hibernate factory on the store's database, which can open a session on a step's connection.
 *
 * @param factory the bean, under which Spring binds entity managers to the thread
 * @param initializers what the application does to each new entity manager, such as enabling a tenant's filter
 */
record PersistenceUnit(
        EntityManagerFactory factory, SessionFactory sessions, List<Consumer<EntityManager>> initializers) {

    /** Returns a maker of participants for each factory that can join steps on these data sources. */
    static List<Supplier<StepParticipant>> allOn(List<DataSource> dataSources, ListableBeanFactory beans) {
        List<Supplier<StepParticipant>> found = new ArrayList<>();
        beans.getBeanProvider(EntityManagerFactory.class).stream().distinct().forEach(factory -> {
            if (factory instanceof EntityManagerFactoryInfo info
                    && info.getDataSource() != null
                    && dataSources.contains(ManagedDataSource.behindProxy(info.getDataSource()))
                    && info.getNativeEntityManagerFactory() instanceof SessionFactory sessions
                    && !choosesConnectionByTenant(sessions)) {
                PersistenceUnit unit = new PersistenceUnit(factory, sessions, initializersOf(factory, beans));
                found.add(() -> new StepSession(unit));
            }
        });
        return List.copyOf(found);
    }

    Session open(Connection connection) {
        return sessions.withOptions().connection(connection).openSession();
    }

    /** Returns the exception that Spring's own commit would throw. */
    RuntimeException translate(RuntimeException failure) {
        return DataAccessUtils.translateIfNecessary(
                failure,
                Objects.requireNonNullElseGet(
                        ((EntityManagerFactoryInfo) factory).getJpaDialect(), DefaultJpaDialect::new));
    }

    /** On the step's connection, such a factory would write one tenant's rows to the store's own schema. */
    @SuppressWarnings("deprecation") // Its replacement is not in every supported Hibernate.
    private static boolean choosesConnectionByTenant(SessionFactory sessions) {
        return sessions.getSessionFactoryOptions().isMultiTenancyEnabled()
                || sessions.getProperties().containsKey("hibernate.multi_tenant.schema_mapper");
    }

    /** Spring has setters for them, but neither a getter nor a way to choose a new entity manager's connection. */
    @SuppressWarnings("unchecked")
    private static List<Consumer<EntityManager>> initializersOf(
            EntityManagerFactory factory, ListableBeanFactory beans) {
        List<Object> owners = new ArrayList<>();
        BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, AbstractEntityManagerFactoryBean.class).values().stream()
                .filter(bean -> factory.equals(bean.getObject()))
                .forEach(owners::add);
        beans.getBeanProvider(PlatformTransactionManager.class).stream()
                .filter(manager ->
                        manager instanceof JpaTransactionManager jpa && factory.equals(jpa.getEntityManagerFactory()))
                .forEach(owners::add);
        return owners.stream()
                .map(owner -> (Consumer<EntityManager>)
                        new DirectFieldAccessor(owner).getPropertyValue("entityManagerInitializer"))
                .filter(Objects::nonNull)
                .toList();
    }
}
