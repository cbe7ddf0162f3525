"""What a running server holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from privkit.service.access import Tokens
from privkit.service.batching import Batcher
from privkit.service.config import Config
from privkit.service.jobs.runner import Runner
from privkit.service.jobs.store import JobStore
from privkit.service.metrics import Metrics
from privkit.service.policies import ServedPolicy
from privkit.service.presidio.entities import Analyzers
from privkit.service.sandbox import Sandbox
from privkit.service.tables import open_budgets, open_tables


@dataclass(frozen=True)
class Setup:
    """What is settled once and sent to every worker, so that they share any made-up secret."""

    config: Config
    policies: Mapping[str, ServedPolicy]
    tokens: Tokens
    jobs_folder: Path


class Service:
    """One worker's loaded parts. A fault in a policy or a table is raised here, at start."""

    def __init__(self, setup: Setup) -> None:
        self.limits = setup.config.limits
        self.policies = setup.policies
        for policy in self.policies.values():
            policy.scrubber.load()
        self.analyzers = Analyzers(self.policies.values())
        self.budgets = open_budgets(setup.config)
        self.tables = open_tables(setup.config, self.budgets)
        self.metrics = Metrics()
        self.batcher = Batcher(self.metrics.batch_sizes.observe)
        self.regexes = Sandbox("privkit.service.presidio.ad_hoc")
        self.operators = Sandbox("privkit.service.presidio.operating")
        self.jobs = JobStore(setup.jobs_folder, self.limits)
        self.runner = Runner(self.jobs, self.policies, setup.config.job_workers)
        self.uploads_under_way = 0

    def start(self) -> None:
        self.runner.start()

    def stop(self) -> None:
        self.runner.stop()
        self.batcher.close()
        self.regexes.close()
        self.operators.close()
