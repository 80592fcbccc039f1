import pytest

from cr_refiner.formats.reading import read_rooms


@pytest.fixture
def read(tmp_path):
    """Writes a file and reads it, giving its rooms and the account."""

    def write_and_read(content, name="file", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = read_rooms([path], **options)
        return list(reading), reading.account

    return write_and_read
