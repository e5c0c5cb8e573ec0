"""What both of Crawlee's crawlers are given."""

import logging

from crawlee import ConcurrencySettings
from crawlee._utils.public_suffix import PUBLIC_SUFFIX_LIST_SNAPSHOT, PublicSuffixList
from crawlee.storage_clients import MemoryStorageClient


def settings(workers):
    logging.disable()
    # There is no option for this: should the suffix list be wanted, use the bundled copy.
    PublicSuffixList._download_list = lambda _: PUBLIC_SUFFIX_LIST_SNAPSHOT.read_text("utf-8")
    return {
        # All three, or it would start low and scale down when the cores are busy.
        "concurrency_settings": ConcurrencySettings(
            min_concurrency=workers, desired_concurrency=workers, max_concurrency=workers
        ),
        "storage_client": MemoryStorageClient(),
        "configure_logging": False,
        "max_request_retries": 0,
        "respect_robots_txt_file": False,
        "retry_on_blocked": False,
        "use_session_pool": False,
    }
