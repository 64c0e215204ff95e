from shkobba_agents import load_agent
from shkobba_train import load_config, train

brief = ["steps=20_000", "evaluation.rounds=100", "evaluation.final_rounds=100"]
tracker = []  # or, for example: observer=lambda steps, figures: wandb.log(figures, step=steps)
run = train(load_config("quickstart", brief), "runs/first", observer=lambda *a: tracker.append(a))
agent = load_agent(run.folder)
print(run.duels["counter"].margin)
