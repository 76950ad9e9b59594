"""Rows read are a measure that no other load on the machine changes."""

from towline.store.sqlite import SqliteTable


class CountingTable(SqliteTable):
    """As on DynamoDB's bill, a read that finds nothing counts as one."""

    rows_read = 0

    def get(self, key):
        self.rows_read += 1
        return super().get(key)

    def get_many(self, keys):
        before, rows = self.rows_read, super().get_many(keys)
        self.rows_read = before + len(keys)
        return rows

    def query(self, partition, **options):
        page = super().query(partition, **options)
        self.rows_read += len(page.rows) or 1
        return page

    def scan(self, prefix, after=None):
        page = super().scan(prefix, after)
        self.rows_read += len(page.rows) or 1
        return page
