export const databaseClaimOperator = { name: 'database-claim-operator', controllers: [] };
