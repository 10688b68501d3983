package dev.semel.spring.internal.tenant;

import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.springframework.beans.factory.ListableBeanFactory;

/** Finds Hibernate's tenant resolvers, whether they are beans or named in a property. */
final class HibernateTenants {
    private HibernateTenants() {}

    /** Returns a supplier for each resolver. It gives the current tenant, or the empty string. */
    static List<Supplier<String>> in(ListableBeanFactory beans) {
        Stream<CurrentTenantIdentifierResolver<?>> declared =
                beans.getBeanProvider(CurrentTenantIdentifierResolver.class).stream()
                        .map(resolver -> (CurrentTenantIdentifierResolver<?>) resolver);
        return Stream.concat(
                        declared,
                        beans.getBeanProvider(EntityManagerFactory.class).stream()
                                .flatMap(HibernateTenants::resolverOf))
                .distinct()
                .<Supplier<String>>map(resolver -> () -> tenantOf(resolver))
                .toList();
    }

    private static Stream<CurrentTenantIdentifierResolver<?>> resolverOf(EntityManagerFactory factory) {
        try {
            return Stream.ofNullable(factory.unwrap(SessionFactoryImplementor.class))
                    .flatMap(sessions -> Stream.ofNullable(sessions.getCurrentTenantIdentifierResolver()));
        } catch (PersistenceException notHibernate) {
            return Stream.empty();
        }
    }

    /** Many resolvers throw if no tenant is set. That is safe to ignore, since any use of the database fails too. */
    private static String tenantOf(CurrentTenantIdentifierResolver<?> resolver) {
        try {
            return Objects.toString(resolver.resolveCurrentTenantIdentifier(), "");
        } catch (RuntimeException noTenant) {
            return "";
        }
    }
}
