"""The probe search written the usual way, one configuration after another: a reference for ours."""

import numpy as np
import torch

from rankviz.evaluation.methods import probes
from rankviz.evaluation.metrics import validation_scores


def plain_search(task, hidden):
    batches, epochs, configs = probes.Batches(task), probes.EPOCHS[task.budget], probes.search_space(task)
    validation = batches.inputs(task.val.vectors)
    scores, states = np.zeros((epochs, len(configs))), {}

    def forward(inputs, weight, bias, *output):
        found = torch.nn.functional.linear(inputs, weight, bias)
        return found.relu() @ output[0] + output[1] if output else found[:, 0]

    for number, config in enumerate(configs):
        start = probes.initial_parameters(validation.shape[1], hidden, task.seed)
        parameters = [part.to(validation.device).requires_grad_() for part in start]
        optimiser = torch.optim.Adam(parameters, config.learning_rate, weight_decay=config.weight_decay)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * batches.per_epoch)
        for epoch in range(epochs):
            for inputs, labels in batches.of_epoch(epoch):
                optimiser.zero_grad()
                view = int(config.flip)
                torch.nn.functional.mse_loss(forward(inputs[view], *parameters), labels[view]).backward()
                optimiser.step()
                schedule.step()
            with torch.no_grad():
                found = batches.as_labels(forward(validation, *parameters))
            scores[epoch, number] = validation_scores(found[:, None], task.val.labels)[0]
            states[epoch, number] = [part.detach().cpu().numpy().copy() for part in parameters]
    return scores, states[np.unravel_index(scores.argmax(), scores.shape)]
